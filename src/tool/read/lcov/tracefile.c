#include "tool/read/lcov/tracefile.h"

#include "base/arena.h"
#include "base/unicode.h"
#include "binary/bytes.h"
#include "format/hash.h"
#include "tool/source/source_text.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

/* What stands between SF and end_of_record, and has to be seen whole. */
struct section {
    bool is_open;
    struct source *source; /* NULL while the file is being checked, and if it is not wanted */
    struct map indexes;    /* of the rows below, by what tells them apart */
    struct functions functions;
    struct branches branches;
    struct conditions conditions;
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
    *line = number <= SOURCE_LAST_LINE ? (uint32_t)number : 0;
    return is_number;
}

/* Of the row with that key; or `count`, if the key is new. */
static size_t index_for(struct section *section, const char *key, size_t count)
{
    return map_index(&section->indexes, text_bytes(key), count);
}

static struct function *function_for(struct section *section, const char *name,
                                     const uint64_t *index)
{
    struct functions *all = &section->functions;
    size_t at = index_for(section,
                          index ? text_format("I%llu", (unsigned long long)*index)
                                : text_format("F%s", name),
                          all->count);
    return at < all->count ? &all->items[at] : ARENA_PUSH(all->items, all->count);
}

static bool read_line_count(struct section *section, char *rest)
{
    struct line line = {0};
    if (!take_line_number(&rest, &line.line) || !take_count(&rest, &line.count))
        return false;
    if (section->source && line.line)
        source_add_line(section->source, line);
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
    struct function *function = function_for(section, rest, has_index ? &index : NULL);
    function->line = start;
    function->end_line = end;
    if (!has_index)
        function->name = function_name(rest);
    return true;
}

/* FNDA:COUNT,NAME and FNA:INDEX,COUNT,NAME. The names of one index are one function. */
static bool read_function_count(struct section *section, char *rest, bool has_index)
{
    uint64_t index = 0;
    uint64_t count;
    if ((has_index && !take_count(&rest, &index)) || !take_count(&rest, &count))
        return false;
    struct function *function = function_for(section, rest, has_index ? &index : NULL);
    function->count += count < WRAPPED_COUNT ? count : 0;
    if (!function->name)
        function->name = function_name(rest);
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
    struct branches *all = &section->branches;
    size_t at = index_for(section, text_format("B%s", fields), all->count);
    if (at == all->count)
        *ARENA_PUSH(all->items, all->count) = (struct branch){
            .line = line, .index = (uint32_t)at, .is_throw = *rest == 'e', .is_imported = true};
    all->items[at].count += count;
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
    struct conditions *all = &section->conditions;
    size_t at = index_for(
        section,
        text_format("C%s,%s,%s", fields.items[LINE], fields.items[SIZE], fields.items[INDEX]),
        all->count);
    if (at == all->count)
        *ARENA_PUSH(all->items, all->count) =
            (struct condition){.line = line,
                               .decision = strtoull(fields.items[SIZE], NULL, 10),
                               .index = (uint32_t)strtoul(fields.items[INDEX], NULL, 10)};
    all->items[at].count |= (uint64_t)(strtod(fields.items[TAKEN], NULL) > 0)
                            << (*fields.items[SENSE] == 't');
    return true;
}

static int compare_branches(const void *left, const void *right)
{
    const struct branch *one = left;
    const struct branch *other = right;
    ORDER_BY(one->line, other->line);
    return order_of(one->index, other->index);
}

/* Producers number branches in their own ways. So those of a line are the same as another file's if
 * they are just as many, and then go by their order. */
static void add_branches(const struct section *section)
{
    struct branches all = section->branches;
    array_sort(all.items, all.count, sizeof *all.items, compare_branches);
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && all.items[end].line == all.items[first].line)
            end++;
        for (size_t i = first; i < end && all.items[i].line; i++) {
            all.items[i].index = (uint32_t)(i - first);
            all.items[i].fork = hash_number(PRODUCER_TRACEFILE, end - first);
            source_add_branch(section->source, all.items[i]);
        }
    }
}

static void close_section(struct section *section)
{
    for (size_t i = 0; section->source && i < section->functions.count; i++) {
        struct function function = section->functions.items[i];
        function.producer = PRODUCER_TRACEFILE;
        function.in_macro = IN_MACRO; /* so that others on its line stay apart */
        if (function.line && function.name && *function.name)
            source_add_function(section->source, function);
    }
    for (size_t i = 0; section->source && i < section->conditions.count; i++) {
        struct condition condition = section->conditions.items[i];
        condition.count = condition.count == 3;
        if (condition.line)
            source_add_condition(section->source, condition);
    }
    add_branches(section);
    map_free(&section->indexes);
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
    if (!text_matches_any(name, "/* ?:* \\\\*"))
        name = list_join(text_split(name, '\\'), "/");
    struct build build = {.path = path, .time = UINT64_MAX};
    return coverage_source(coverage, &(struct origin){root ? root : "", name, &build, OWN_SOURCE});
}

/* A producer that was not asked for branches writes none in any section. */
static unsigned measures_in(struct bytes text)
{
    return 1U << MEASURE_LINES |
           (unsigned)(bytes_hold(text, "FNDA:") || bytes_hold(text, "FNA:") ||
                      bytes_hold(text, "FNF:"))
               << MEASURE_FUNCTIONS |
           (unsigned)bytes_hold(text, "BRDA:") << MEASURE_BRANCHES;
}

/* Only checks, without a coverage. */
static const char *read_sections(struct coverage *coverage, const char *path, struct bytes text)
{
    struct section section = {0};
    struct arena_mark mark = arena_mark();
    const char *problem = NULL;
    size_t number = 0;
    bool has_section = false;
    unsigned measures = coverage ? measures_in(text) : 0;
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
            if (section.source)
                section.source->measures |= measures;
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

bool tracefile_can_mark_throws(struct bytes file)
{
    struct bytes text = unicode_text(file);
    bool can_mark = !bytes_hold(text, "BRDA:");
    while (text.size && !can_mark) {
        struct arena_mark mark = arena_mark();
        struct bytes line = source_text_take_line(&text);
        const char *entry = bytes_field(line, 0, line.size);
        const char *second = strchr(entry, ',') ? strchr(entry, ',') + 1 : "";
        can_mark = text_starts(entry, "FNL:") || (text_starts(entry, "BRDA:") && *second == 'e') ||
                   (text_starts(entry, "FN:") && second[strspn(second, DIGITS)] == ',');
        arena_release(mark);
    }
    return can_mark;
}
