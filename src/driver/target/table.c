#include "driver/target/table.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/process.h"
#include "base/settings.h"
#include "driver/storage/embedded.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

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

static struct list read_patterns(struct settings *reader, const yaml_node_t *node)
{
    struct list patterns = {0};
    if (node->type != YAML_SEQUENCE_NODE) {
        list_add(&patterns, text_lower(settings_text(reader, node)));
        return patterns;
    }
    for (const yaml_node_item_t *item = node->data.sequence.items.start;
         item < node->data.sequence.items.top; item++)
        list_add(&patterns, text_lower(settings_text(reader, settings_node(reader, *item))));
    if (patterns.count == 0)
        settings_complain(reader, node, "this list is empty; leave the key out to match anything");
    return patterns;
}

/* Reads patterns per part of a triple, and teaches the table their words. */
static void read_parts(struct settings *reader, const yaml_node_t *node, struct table *table,
                       struct list parts[PART_COUNT])
{
    const yaml_node_t *values[PART_COUNT] = {0};
    if (!settings_keys(reader, node, part_names, 0, values))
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

static void read_dictionary(struct settings *reader, const yaml_node_t *node,
                            struct dictionary *dictionary)
{
    if (!node || !settings_is_mapping(reader, node))
        return;
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        list_add(&dictionary->keys,
                 text_lower(settings_text(reader, settings_node(reader, pair->key))));
        list_add(&dictionary->values,
                 text_lower(settings_text(reader, settings_node(reader, pair->value))));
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

static void read_support(struct settings *reader, const yaml_node_t *node, struct row *row,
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
    if (!node || !settings_keys(reader, node, keys, 2, values))
        return;
    struct support *support = &row->support[family];
    support->mechanism = settings_choice(reader, values[MECHANISM], "mechanism", mechanism_names);
    support->reason = settings_text(reader, values[REASON]);
    if (values[RUNTIME])
        support->runtime = settings_choice(reader, values[RUNTIME], "runtime", runtime_names);
    if (values[TESTED])
        support->tested = settings_choice(reader, values[TESTED], "tested value", tested_names);
    if (values[THREADS])
        support->threads =
            settings_choice(reader, values[THREADS], "threads value", threading_names);
    if (support->threads == THREADS_SEPARATE &&
        (support->mechanism != MECHANISM_RELOCATE || support->runtime != RUNTIME_PROFCC ||
         row->format != FORMAT_ELF))
        settings_complain(
            reader, node,
            "per-thread needs the mechanism 'relocate' and the runtime 'profcc', on ELF");
    if (!is_implemented(family, row->format, *support))
        settings_complain(reader, node,
                          text_format("mechanism '%s' does not go with runtime '%s' for %s on %s",
                                      mechanism_names[support->mechanism],
                                      runtime_names[support->runtime], family_names[family],
                                      format_names[row->format]));
}

static unsigned long read_page_size(struct settings *reader, const yaml_node_t *node)
{
    char *end;
    unsigned long size = strtoul(settings_text(reader, node), &end, 10);
    if (*end || size < SMALLEST_PAGE_SIZE || size > LARGEST_PAGE_SIZE || (size & (size - 1)))
        settings_complain(reader, node, "page_size must be a power of two from 4096 to 262144");
    return size;
}

static void read_row(struct settings *reader, const yaml_node_t *node, struct table *table)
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
    if (!settings_keys(reader, node, keys, 3, values))
        return;
    struct row *row = ARENA_PUSH(table->rows, table->row_count);
    row->name = settings_text(reader, values[NAME]);
    row->file = reader->file;
    row->line = node->start_mark.line + 1;
    read_parts(reader, values[MATCH], table, row->match);
    row->format = settings_choice(reader, values[FORMAT], "object_format", format_names);
    row->page_size = values[PAGE] ? read_page_size(reader, values[PAGE]) : DEFAULT_PAGE_SIZE;
    if (values[STYLE])
        row->linker_style = settings_choice(reader, values[STYLE], "linker_style", styles);
    bool has_any = false;
    for (enum family family = 0; family < FAMILY_COUNT; family++) {
        read_support(reader, values[FIRST_FAMILY + family], row, family);
        has_any |= values[FIRST_FAMILY + family] != NULL;
    }
    if (!has_any)
        settings_complain(
            reader, node,
            "a row needs a 'clang' or a 'gcc' key, or one for 'clang_gcov' or 'rustc'");
}

static void read_table(struct settings *reader, const yaml_node_t *root, struct table *table)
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
    if (!settings_keys(reader, root, keys, 2, values))
        return;
    settings_choice(reader, values[VERSION], "version", versions);
    if (values[WORDS])
        read_parts(reader, values[WORDS], table, (struct list[PART_COUNT]){0});
    read_dictionary(reader, values[ALIASES], &table->aliases);
    read_dictionary(reader, values[ENVIRONMENTS], &table->default_environments);
    const yaml_node_t *rows = values[TARGETS];
    if (rows->type != YAML_SEQUENCE_NODE) {
        settings_complain(reader, rows, "'targets' must be a list of rows");
        return;
    }
    for (const yaml_node_item_t *item = rows->data.sequence.items.start;
         item < rows->data.sequence.items.top; item++)
        read_row(reader, settings_node(reader, *item), table);
}

static const char *add(struct table *table, const char *file, struct bytes yaml, bool is_trusted)
{
    struct settings reader = {.file = file};
    const yaml_node_t *root =
        settings_open(&reader, yaml, is_trusted, "'version: 1' and 'targets:'");
    if (root)
        read_table(&reader, root, table);
    return settings_close(&reader);
}

const char *table_add(struct table *table, const char *file, struct bytes yaml)
{
    return add(table, file, yaml, false);
}

const struct table *table_load(void)
{
    struct table *table = arena_allocate(1, sizeof *table);
    const char *error = NULL;
    const char *path = process_variable("PROFCC_TARGETS");
    if (path) {
        struct bytes yaml;
        if (file_read(path, SETTINGS_MAX_BYTES, &yaml))
            error = table_add(table, path, yaml);
        else if (errno == EFBIG)
            fail("%s: a target table may have at most %d bytes", path, SETTINGS_MAX_BYTES);
        else
            fail("cannot read %s, which PROFCC_TARGETS names: %s", path, strerror(errno));
    }
    if (!error)
        error = add(table, embedded_files[EMBEDDED_TARGETS].path,
                    embedded_files[EMBEDDED_TARGETS].content, true);
    if (error)
        fail("%s", error);
    return table;
}
