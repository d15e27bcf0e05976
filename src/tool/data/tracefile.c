#include "tool/data/tracefile.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/unicode.h"
#include "binary/bytes.h"
#include "format/hash.h"
#include "tool/model/source_text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

enum {
    TRACEFILE_KEY = 3,
    LAST_LINE = 1 << 24
};

/* What stands between SF and end_of_record, and has to be seen whole. */
struct section {
    bool is_open;
    struct source *source; /* NULL while the file is being checked, and if it is not wanted */
    struct map functions;  /* by name, or by index */
    struct map ways;       /* branches and conditions, by their fields */
    struct item **items[ITEM_KINDS];
    size_t counts[ITEM_KINDS];
};

/* Moves past the number and its comma. A negative one is given as wrapped. */
static bool take_count(char **text, uint64_t *count)
{
    char *start = *text;
    *count = strtoull(start, text, 10);
    if (**text == '.' || **text == 'e' || **text == 'E') {
        double number = strtod(start, text);
        *count = number >= 0 && number < (double)WRAPPED_COUNT ? (uint64_t)number : WRAPPED_COUNT;
    }
    bool is_number = *text != start && (!**text || **text == ',');
    *text += **text == ',';
    return is_number;
}

/* A line that no file has is given as 0. */
static bool take_line_number(char **text, uint32_t *line)
{
    uint64_t number;
    bool is_number = take_count(text, &number);
    *line = number <= LAST_LINE ? (uint32_t)number : 0;
    return is_number;
}

static struct item *item_for(struct section *section, enum item_kind kind, struct map *known,
                             const char *key)
{
    void **place = map_place(known, text_bytes(key));
    if (!*place) {
        section->items[kind] = (struct item **)arena_grow((void *)section->items[kind],
                                                          section->counts[kind], sizeof(void *));
        section->items[kind][section->counts[kind]++] = *place =
            arena_allocate(1, sizeof(struct item));
    }
    return *place;
}

static bool read_line_count(struct section *section, char *rest)
{
    struct item item = {0};
    if (!take_line_number(&rest, &item.line) || !take_count(&rest, &item.count))
        return false;
    if (section->source && item.line)
        source_add(section->source, ITEM_LINE, item);
    return true;
}

/* llvm-cov puts the name of the unit before that of a static function. */
static const char *function_name(const char *name)
{
    size_t unit = strcspn(name, ":;");
    return name[unit] && name[unit + 1] != ':' && text_matches(text_copy(name, unit), "*.c*")
               ? name + unit + 1
               : name;
}

/* FN:START[,END],NAME and FNL:INDEX,START[,END] */
static bool read_function_place(struct section *section, char *rest, bool has_index)
{
    uint64_t index = 0;
    uint32_t start;
    uint32_t end = 0;
    if ((has_index && !take_count(&rest, &index)) || !take_line_number(&rest, &start))
        return false;
    size_t digits = strspn(rest, DIGITS);
    if (digits && (has_index || rest[digits] == ','))
        take_line_number(&rest, &end);
    struct item *item =
        item_for(section, ITEM_FUNCTION, &section->functions,
                 has_index ? text_format("\n%llu", (unsigned long long)index) : rest);
    item->line = start;
    item->end_line = end;
    item->name = has_index ? item->name : function_name(rest);
    return true;
}

/* FNDA:COUNT,NAME and FNA:INDEX,COUNT,NAME. The names of one index are one function. */
static bool read_function_count(struct section *section, char *rest, bool has_index)
{
    uint64_t index = 0;
    uint64_t count;
    if ((has_index && !take_count(&rest, &index)) || !take_count(&rest, &count))
        return false;
    struct item *item =
        item_for(section, ITEM_FUNCTION, &section->functions,
                 has_index ? text_format("\n%llu", (unsigned long long)index) : rest);
    item->count += count < WRAPPED_COUNT ? count : 0;
    item->name = item->name ? item->name : function_name(rest);
    return true;
}

/* BRDA:LINE,[e|f][U]BLOCK,BRANCH,TAKEN. The branch may be text with commas. U is for unreachable.
 */
static bool read_branch(struct section *section, char *rest)
{
    char *fields = rest;
    char *taken = strrchr(rest, ',');
    uint32_t line;
    uint64_t count = 0;
    if (!take_line_number(&rest, &line) || !taken || taken < rest)
        return false;
    *taken++ = '\0';
    if (!text_equal(taken, "-") && !take_count(&taken, &count))
        return false;
    if (rest[strspn(rest, "ef")] == 'U' || !section->source)
        return true;
    struct item *item = item_for(section, ITEM_BRANCH, &section->ways, fields);
    item->line = line;
    item->traits = TRAIT_IMPORTED | (*rest == 'e' ? TRAIT_THROWS : 0);
    item->count += count;
    item->key = item->key ? item->key : section->counts[ITEM_BRANCH];
    return true;
}

/* MCDC:LINE,[U]SIZE,t|f,TAKEN,INDEX,TEXT. Until the section ends, the count has a bit for each
 * sense. */
static bool read_condition(struct section *section, char *rest)
{
    enum {
        LINE,
        SIZE,
        SENSE,
        TAKEN,
        INDEX,
        FIELDS
    };
    struct list fields = text_split(rest, ',');
    uint32_t line;
    if (fields.count < FIELDS || !take_line_number(&rest, &line))
        return false;
    if (*fields.items[SIZE] == 'U')
        return true;
    struct item *item = item_for(
        section, ITEM_CONDITION, &section->ways,
        text_format("\n%s,%s,%s", fields.items[LINE], fields.items[SIZE], fields.items[INDEX]));
    item->line = line;
    item->key = strtoull(fields.items[SIZE], NULL, 10);
    item->index = (uint16_t)strtoul(fields.items[INDEX], NULL, 10);
    item->count |= (uint64_t)(strtod(fields.items[TAKEN], NULL) > 0)
                   << (*fields.items[SENSE] == 't');
    return true;
}

static int compare_branches(const void *left, const void *right)
{
    const struct item *one = *(struct item *const *)left;
    const struct item *other = *(struct item *const *)right;
    return one->line != other->line ? order_of(one->line, other->line)
                                    : order_of(one->key, other->key);
}

/* Producers number branches in their own ways. So those of a line are the same as another file's if
 * they are just as many, and then go by their order. */
static void add_branches(const struct section *section)
{
    struct item **branches = section->items[ITEM_BRANCH];
    size_t count = section->counts[ITEM_BRANCH];
    array_sort((void *)branches, count, sizeof(void *), compare_branches);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && branches[end]->line == branches[first]->line)
            end++;
        for (size_t i = first; i < end && branches[i]->line; i++) {
            branches[i]->index = (uint16_t)(i - first);
            branches[i]->key = hash_number(TRACEFILE_KEY, end - first);
            source_add(section->source, ITEM_BRANCH, *branches[i]);
        }
    }
}

static void close_section(struct section *section)
{
    for (size_t i = 0; section->source && i < section->counts[ITEM_FUNCTION]; i++) {
        struct item item = *section->items[ITEM_FUNCTION][i];
        item.key = TRACEFILE_KEY;
        item.traits = TRAIT_IN_MACRO; /* so that others on its line stay apart */
        if (item.line && item.name && *item.name)
            source_add(section->source, ITEM_FUNCTION, item);
    }
    for (size_t i = 0; section->source && i < section->counts[ITEM_CONDITION]; i++) {
        struct item item = *section->items[ITEM_CONDITION][i];
        item.count = item.count == 3;
        if (item.line)
            source_add(section->source, ITEM_CONDITION, item);
    }
    add_branches(section);
    map_free(&section->functions);
    map_free(&section->ways);
    *section = (struct section){0};
}

/* Totals are worked out anew, and what later versions add is passed over. */
static bool read_entry(struct section *section, const char *tag, char *rest)
{
    if (text_equal(tag, "DA"))
        return section->is_open && read_line_count(section, rest);
    if (text_equal(tag, "BRDA"))
        return section->is_open && read_branch(section, rest);
    if (text_equal(tag, "FN") || text_equal(tag, "FNL"))
        return section->is_open && read_function_place(section, rest, tag[2]);
    if (text_equal(tag, "FNDA") || text_equal(tag, "FNA"))
        return section->is_open && read_function_count(section, rest, tag[2] == 'A');
    if (text_equal(tag, "MCDC"))
        return section->is_open && read_condition(section, rest);
    return *tag && !tag[strspn(tag, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")];
}

static struct source *source_named(struct coverage *coverage, const char *path, const char *name)
{
    const char *root = coverage->selection.root;
    name = text_matches_any(name, "/* ?:* \\\\*") || !strchr(name, '\\')
               ? name
               : list_join(text_split(name, '\\'), "/");
    return coverage_source(coverage,
                           &(struct origin){root ? root : "", name, path, UINT64_MAX, OWN_SOURCE});
}

/* Only checks, without a coverage. */
static const char *read_sections(struct coverage *coverage, const char *path, struct bytes text)
{
    struct section section = {0};
    struct arena_mark mark = arena_mark();
    const char *problem = NULL;
    size_t number = 0;
    bool has_section = false;
    while (text.size && !problem) {
        struct bytes line = source_text_take_line(&text);
        number++;
        while (line.size && line.data[line.size - 1] <= ' ')
            line.size--;
        char *tag = bytes_field(line, 0, line.size);
        char *rest = strchr(tag, ':');
        if (rest)
            *rest++ = '\0';
        if (text_equal(tag, "end_of_record")) {
            close_section(&section);
            arena_release(mark);
        } else if (rest && (text_equal(tag, "SF") || text_equal(tag, "KF"))) {
            problem = section.is_open ? "the section before this line has no end_of_record" : NULL;
            section.is_open = has_section = true;
            section.source = coverage ? source_named(coverage, path, rest) : NULL;
        } else if (*tag && *tag != '#' && !(rest && read_entry(&section, tag, rest))) {
            problem = text.size ? "this is no entry of a tracefile" : "the file is cut short";
        }
    }
    if (!problem && (section.is_open || !has_section))
        problem = has_section ? "the file is cut short: its last section has no end_of_record"
                              : "the file has no coverage in it";
    close_section(&section);
    arena_release(mark);
    return problem ? text_format("line %zu: %s", number, problem) : NULL;
}

const char *tracefile_add(struct coverage *coverage, const char *path, struct bytes file)
{
    struct bytes text = unicode_text(file);
    const char *problem = read_sections(NULL, path, text);
    return problem ? problem : read_sections(coverage, path, text);
}

void tracefiles_collect(struct coverage *coverage, struct inventory *data)
{
    for (size_t i = 0; i < data->tracefiles.count; i++) {
        const char *path = data->tracefiles.items[i];
        struct bytes file = {0};
        const char *problem =
            file_map(path, &file) ? tracefile_add(coverage, path, file) : strerror(errno);
        if (problem)
            inventory_skip(data, path, problem);
        file_unmap(file);
    }
}
