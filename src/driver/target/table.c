#include "driver/target/table.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/process.h"
#include "driver/storage/embedded.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

const char *const family_names[] = {"clang", "gcc", "clang_gcov", "rustc", NULL};
const char *const mechanism_names[] = {"none", "relocate", "remap", "snapshot", NULL};
const char *const runtime_names[] = {"none", "profcc", "toolchain", NULL};
const char *const tested_names[] = {"untested", "linked", "emulated", "run", NULL};
const char *const format_names[] = {"unknown", "ELF",  "COFF", "MachO", "XCOFF",
                                    "GOFF",    "Wasm", "PTX",  "SPIRV", NULL};
const char *const threading_names[] = {"shared", "atomic", "per-thread", NULL};
const char *const part_names[] = {"arch", "vendor", "os", "environment", "format", NULL};

enum {
    DEFAULT_PAGE_SIZE = 65536,
    SMALLEST_PAGE_SIZE = 4096,
    LARGEST_PAGE_SIZE = 262144
};

/* After the first error the readers go on with harmless values, so that none needs a way out. */
struct reader {
    const char *file;
    yaml_document_t document;
    const char *error;
};

static void complain_at(struct reader *reader, size_t line, const char *problem)
{
    if (!reader->error)
        reader->error = text_format("%s:%zu: %s", reader->file, line + 1, problem);
}

static void complain(struct reader *reader, const yaml_node_t *node, const char *problem)
{
    complain_at(reader, node->start_mark.line, problem);
}

static const yaml_node_t *node_at(struct reader *reader, int index)
{
    return yaml_document_get_node(&reader->document, index);
}

static const char *read_text(struct reader *reader, const yaml_node_t *node)
{
    if (node->type == YAML_SCALAR_NODE && node->data.scalar.length > 0 && !reader->error)
        return text_copy((const char *)node->data.scalar.value, node->data.scalar.length);
    complain(reader, node, "expected a word or a line of text here");
    return "";
}

static int read_choice(struct reader *reader, const yaml_node_t *node, const char *what,
                       const char *const *choices)
{
    const char *word = read_text(reader, node);
    const char *lower = text_lower(word);
    struct list allowed = {0};
    for (int i = 0; choices[i]; i++) {
        if (text_equal(lower, text_lower(choices[i])))
            return i;
        list_add(&allowed, choices[i]);
    }
    complain(reader, node,
             text_format("unknown %s '%.80s'; allowed: %s", what, word, list_join(allowed, ", ")));
    return 0;
}

static bool is_mapping(struct reader *reader, const yaml_node_t *node)
{
    if (node->type != YAML_MAPPING_NODE)
        complain(reader, node, "expected 'key: value' pairs here");
    return !reader->error;
}

/* Sets values[i] to the value of keys[i]. The first `required` keys must be present. */
static bool read_keys(struct reader *reader, const yaml_node_t *node, const char *const *keys,
                      size_t required, const yaml_node_t **values)
{
    if (!is_mapping(reader, node))
        return false;
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top && !reader->error; pair++) {
        const yaml_node_t *key = node_at(reader, pair->key);
        int index = read_choice(reader, key, "key", keys);
        if (values[index])
            complain(reader, key, text_format("key '%s' is given twice", keys[index]));
        values[index] = node_at(reader, pair->value);
    }
    for (size_t i = 0; i < required; i++) {
        if (!values[i]) {
            complain(reader, node, text_format("key '%s' is missing", keys[i]));
            return false;
        }
    }
    return !reader->error;
}

static struct list read_patterns(struct reader *reader, const yaml_node_t *node)
{
    struct list patterns = {0};
    if (node->type != YAML_SEQUENCE_NODE) {
        list_add(&patterns, text_lower(read_text(reader, node)));
        return patterns;
    }
    for (const yaml_node_item_t *item = node->data.sequence.items.start;
         item < node->data.sequence.items.top; item++)
        list_add(&patterns, text_lower(read_text(reader, node_at(reader, *item))));
    if (patterns.count == 0)
        complain(reader, node, "this list is empty; leave the key out to match anything");
    return patterns;
}

/* Reads patterns per part of a triple, and teaches the table their words. */
static void read_parts(struct reader *reader, const yaml_node_t *node, struct table *table,
                       struct list parts[PART_COUNT])
{
    const yaml_node_t *values[PART_COUNT] = {0};
    if (!read_keys(reader, node, part_names, 0, values))
        return;
    for (int part = 0; part < PART_COUNT; part++) {
        if (!values[part])
            continue;
        parts[part] = read_patterns(reader, values[part]);
        for (size_t i = 0; i < parts[part].count; i++)
            if (!text_equal(parts[part].items[i], "*"))
                list_add(&table->words[part], parts[part].items[i]);
    }
}

static void read_dictionary(struct reader *reader, const yaml_node_t *node,
                            struct dictionary *dictionary)
{
    if (!node || !is_mapping(reader, node))
        return;
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        list_add(&dictionary->keys, text_lower(read_text(reader, node_at(reader, pair->key))));
        list_add(&dictionary->values, text_lower(read_text(reader, node_at(reader, pair->value))));
    }
}

/* Whether profcc has the code to carry out what a row asks for. */
static bool is_implemented(enum family family, enum format format, struct support support)
{
    enum mechanism mechanism = support.mechanism;
    if (mechanism == MECHANISM_NONE || support.runtime == RUNTIME_NONE)
        return mechanism == MECHANISM_NONE && support.runtime == RUNTIME_NONE;
    bool has_journal = family == FAMILY_GCC || family == FAMILY_CLANG_GCOV;
    if (support.runtime == RUNTIME_TOOLCHAIN)
        return !has_journal && mechanism != MECHANISM_COPY;
    if (format == FORMAT_COFF)
        return mechanism == (has_journal ? MECHANISM_COPY : MECHANISM_RELOCATE);
    return format == FORMAT_ELF &&
           (mechanism == MECHANISM_REMAP || (mechanism == MECHANISM_RELOCATE && !has_journal));
}

static void read_support(struct reader *reader, const yaml_node_t *node, struct row *row,
                         enum family family)
{
    static const char *const keys[] = {"mechanism", "reason", "runtime", "tested", "threads", NULL};
    enum {
        MECHANISM,
        REASON,
        RUNTIME,
        TESTED,
        THREADS,
        KEY_COUNT
    };
    const yaml_node_t *values[KEY_COUNT] = {0};
    if (!node || !read_keys(reader, node, keys, 2, values))
        return;
    struct support *support = &row->support[family];
    support->mechanism = read_choice(reader, values[MECHANISM], "mechanism", mechanism_names);
    support->reason = read_text(reader, values[REASON]);
    if (values[RUNTIME])
        support->runtime = read_choice(reader, values[RUNTIME], "runtime", runtime_names);
    if (values[TESTED])
        support->tested = read_choice(reader, values[TESTED], "tested value", tested_names);
    if (values[THREADS])
        support->threads = read_choice(reader, values[THREADS], "threads value", threading_names);
    if (support->threads == THREADS_SEPARATE &&
        (support->mechanism != MECHANISM_RELOCATE || support->runtime != RUNTIME_PROFCC ||
         row->format != FORMAT_ELF))
        complain(reader, node,
                 "per-thread needs the mechanism 'relocate' and the runtime 'profcc', on ELF");
    if (!is_implemented(family, row->format, *support))
        complain(reader, node,
                 text_format("mechanism '%s' does not go with runtime '%s' for %s on %s",
                             mechanism_names[support->mechanism], runtime_names[support->runtime],
                             family_names[family], format_names[row->format]));
}

static unsigned long read_page_size(struct reader *reader, const yaml_node_t *node)
{
    char *end;
    unsigned long size = strtoul(read_text(reader, node), &end, 10);
    if (*end || size < SMALLEST_PAGE_SIZE || size > LARGEST_PAGE_SIZE || (size & (size - 1)))
        complain(reader, node, "page_size must be a power of two from 4096 to 262144");
    return size;
}

static void read_row(struct reader *reader, const yaml_node_t *node, struct table *table)
{
    static const char *const keys[] = {"name",         "match", "object_format", "page_size",
                                       "linker_style", "clang", "gcc",           "clang_gcov",
                                       "rustc",        NULL};
    static const char *const styles[] = {"gnu", "msvc", NULL};
    enum {
        NAME,
        MATCH,
        FORMAT,
        PAGE,
        STYLE,
        FIRST_FAMILY,
        KEY_COUNT = FIRST_FAMILY + FAMILY_COUNT
    };
    const yaml_node_t *values[KEY_COUNT] = {0};
    if (!read_keys(reader, node, keys, 3, values))
        return;
    struct row *row = ARENA_PUSH(table->rows, table->row_count);
    row->name = read_text(reader, values[NAME]);
    row->file = reader->file;
    row->line = node->start_mark.line + 1;
    read_parts(reader, values[MATCH], table, row->match);
    row->format = read_choice(reader, values[FORMAT], "object_format", format_names);
    row->page_size = values[PAGE] ? read_page_size(reader, values[PAGE]) : DEFAULT_PAGE_SIZE;
    if (values[STYLE])
        row->linker_style = read_choice(reader, values[STYLE], "linker_style", styles);
    bool has_any = false;
    for (enum family family = 0; family < FAMILY_COUNT; family++) {
        read_support(reader, values[FIRST_FAMILY + family], row, family);
        has_any |= values[FIRST_FAMILY + family] != NULL;
    }
    if (!has_any)
        complain(reader, node,
                 "a row needs a 'clang' or a 'gcc' key, or one for 'clang_gcov' or 'rustc'");
}

static void read_table(struct reader *reader, const yaml_node_t *root, struct table *table)
{
    static const char *const keys[] = {
        "version", "targets", "words", "aliases", "default_environments", NULL};
    static const char *const versions[] = {"1", NULL};
    enum {
        VERSION,
        TARGETS,
        WORDS,
        ALIASES,
        ENVIRONMENTS,
        KEY_COUNT
    };
    const yaml_node_t *values[KEY_COUNT] = {0};
    if (!read_keys(reader, root, keys, 2, values))
        return;
    read_choice(reader, values[VERSION], "version", versions);
    if (values[WORDS])
        read_parts(reader, values[WORDS], table, (struct list[PART_COUNT]){0});
    read_dictionary(reader, values[ALIASES], &table->aliases);
    read_dictionary(reader, values[ENVIRONMENTS], &table->default_environments);
    const yaml_node_t *rows = values[TARGETS];
    if (rows->type != YAML_SEQUENCE_NODE) {
        complain(reader, rows, "'targets' must be a list of rows");
        return;
    }
    for (const yaml_node_item_t *item = rows->data.sequence.items.start;
         item < rows->data.sequence.items.top; item++)
        read_row(reader, node_at(reader, *item), table);
}

static void start_parser(yaml_parser_t *parser, struct bytes yaml)
{
    if (!yaml_parser_initialize(parser))
        fail("out of memory");
    yaml_parser_set_input_string(parser, yaml.data, yaml.size);
}

/* libyaml's time grows with the square of the nesting, so look before loading. */
static void check_limits(struct reader *reader, struct bytes yaml)
{
    yaml_parser_t parser;
    start_parser(&parser, yaml);
    int depth = 0;
    int aliases = 0;
    int documents = 0;
    yaml_event_t event;
    while (!reader->error && yaml_parser_parse(&parser, &event) && event.type != YAML_NO_EVENT) {
        depth += event.type == YAML_MAPPING_START_EVENT || event.type == YAML_SEQUENCE_START_EVENT;
        depth -= event.type == YAML_MAPPING_END_EVENT || event.type == YAML_SEQUENCE_END_EVENT;
        aliases += event.type == YAML_ALIAS_EVENT;
        documents += event.type == YAML_DOCUMENT_START_EVENT;
        size_t line = event.start_mark.line;
        if (depth > TABLE_MAX_DEPTH)
            complain_at(reader, line, text_format("nested deeper than %d levels", TABLE_MAX_DEPTH));
        if (aliases > TABLE_MAX_ALIASES)
            complain_at(reader, line, text_format("more than %d YAML aliases", TABLE_MAX_ALIASES));
        if (documents > 1)
            complain_at(reader, line, "a table is one YAML document, and a second starts here");
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
}

static const char *add_trusted(struct table *table, const char *file, struct bytes yaml)
{
    struct reader reader = {.file = file};
    yaml_parser_t parser;
    start_parser(&parser, yaml);
    if (yaml_parser_load(&parser, &reader.document)) {
        const yaml_node_t *root = yaml_document_get_root_node(&reader.document);
        if (root)
            read_table(&reader, root, table);
        else
            complain_at(&reader, 0, "the file is empty; it needs 'version: 1' and 'targets:'");
        yaml_document_delete(&reader.document);
    } else {
        complain_at(&reader, parser.problem_mark.line, text_format("not YAML: %s", parser.problem));
    }
    yaml_parser_delete(&parser);
    return reader.error;
}

const char *table_add(struct table *table, const char *file, struct bytes yaml)
{
    struct reader reader = {.file = file};
    check_limits(&reader, yaml);
    return reader.error ? reader.error : add_trusted(table, file, yaml);
}

const struct table *table_load(void)
{
    struct table *table = arena_allocate(1, sizeof *table);
    const char *error = NULL;
    const char *path = process_variable("PROFCC_TARGETS");
    if (path) {
        struct bytes yaml;
        if (file_read(path, TABLE_MAX_BYTES, &yaml))
            error = table_add(table, path, yaml);
        else if (errno == EFBIG)
            fail("%s: a target table may have at most %d bytes", path, TABLE_MAX_BYTES);
        else
            fail("cannot read %s, which PROFCC_TARGETS names: %s", path, strerror(errno));
    }
    if (!error)
        error = add_trusted(table, embedded_files[EMBEDDED_TARGETS].path,
                            embedded_files[EMBEDDED_TARGETS].content);
    if (error)
        fail("%s", error);
    return table;
}
