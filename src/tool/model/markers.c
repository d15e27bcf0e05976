#include "tool/model/markers.h"

#include "base/arena.h"
#include "binary/bytes.h"
#include "tool/model/demangle.h"
#include "tool/model/functions.h"
#include "tool/source/brackets.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum exclusion {
    EXCLUDE_ALL,
    EXCLUDE_UNREACHABLE,
    EXCLUDE_BRANCHES,
    EXCLUDE_THROWS,
    BLOCK_EXCLUSIONS, /* how many may also be a block */
    EXCLUDE_MISSED_BRANCHES = BLOCK_EXCLUSIONS,
    EXCLUDE_WAYS_HERE
};

/* A marker is a tool's prefix, one of these, and LINE, START or STOP. */
static const char *const stems[BLOCK_EXCLUSIONS] = {"EXCL_", "UNREACHABLE_", "EXCL_BR_",
                                                    "EXCL_EXCEPTION_BR_"};
static const char *const prefixes[] = {"LCOV_", "GCOV_", "GCOVR_"};

struct scan {
    struct source *source;
    const struct source_lines *text;
    unsigned char *excluded; /* for each line, a bit for each exclusion */
    size_t line_count;
    struct block {
        uint32_t line, depth;
        const char *marker;
    } open[BLOCK_EXCLUSIONS];
};

static void exclude(struct scan *scan, enum exclusion exclusion, uint32_t first, uint32_t last)
{
    for (uint32_t line = first; line <= last && line <= scan->line_count; line++)
        scan->excluded[line] |= (unsigned char)(1U << exclusion);
}

static void complain(const struct scan *scan, uint32_t line, const char *marker,
                     const char *problem)
{
    warn("%s:%" PRIu32 ": %s%s", short_path(scan->source->path), line, marker, problem);
}

/* The end of the first body from that line on; 0 if a declaration ends before one starts. A brace
 * within brackets is a default argument's, and one after a name an initialiser's. */
static uint32_t end_of_body(const struct source_lines *text, uint32_t line)
{
    uint64_t place = PLACE_AT(line, 1);
    bool has_initialisers = false;
    int depth = 0;
    for (const char *word, *last = ""; *(word = word_take(text, &place, UINT64_MAX)); last = word) {
        depth += (*word == '(' || *word == '[') - (*word == ')' || *word == ']');
        has_initialisers |= depth <= 0 && *word == ':' && text_matches_any(last, ") noexcept");
        if (depth <= 0 && (*word == ';' || *word == '}'))
            return 0;
        if (depth > 0 || *word != '{')
            continue;
        place = bracket_closing_brace(text, place - 1);
        if (!place || !has_initialisers || strchr(")}", *last))
            return LINE_OF(place);
        place++;
        word = "}";
    }
    return 0;
}

/* clang starts a function at its brace, however far below its name, and a tracefile may not say
 * where one ends. */
static void exclude_function(struct scan *scan, uint32_t line, const char *prefix)
{
    struct functions functions = scan->source->functions;
    size_t at = rows_position(ROWS(functions), line);
    uint32_t end = end_of_body(scan->text, line);
    const struct function *function = at < functions.count ? &functions.items[at] : NULL;
    if (function && (function->line <= line + 1 || function->line <= end) &&
        (function->end_line || end))
        exclude(scan, EXCLUDE_ALL, line, function->end_line ? function->end_line : end);
    else if (scan->source->is_compiled) /* a shard's writer has left the function out */
        complain(scan, line, prefix, "EXCL_FUNCTION is not on the first line of a function");
}

/* `figures` is "MISSED/TOTAL". It holds only while they are true. */
static void exclude_missed_branches(struct scan *scan, uint32_t line, const char *figures)
{
    struct branches branches = source_branches_at(scan->source, line);
    size_t total = branches.count;
    size_t missed = total - rows_covered(ROWS(branches));
    char *slash;
    if (strtoul(figures, &slash, 10) != missed ||
        strtoul(slash + strspn(slash, " /"), NULL, 10) != total) {
        complain(scan, line, "EXCL_BR_WITHOUT_HIT",
                 text_format(" does not apply: %zu of %zu branches were missed", missed, total));
        return;
    }
    exclude(scan, EXCLUDE_MISSED_BRANCHES, line, line);
}

static void read_marker(struct scan *scan, uint32_t line, const char *prefix, const char *rest)
{
    if (text_starts(rest, "EXCL_FUNCTION"))
        exclude_function(scan, line, prefix);
    if (text_starts(rest, "EXCL_BR_SOURCE"))
        exclude(scan, EXCLUDE_WAYS_HERE, line, line);
    if (text_starts(rest, "EXCL_BR_WITHOUT_HIT:"))
        exclude_missed_branches(scan, line, strchr(rest, ':') + 1);
    for (enum exclusion exclusion = 0; exclusion < BLOCK_EXCLUSIONS; exclusion++) {
        const char *word = text_after(rest, stems[exclusion]);
        const char *marker = text_format("%s%s", prefix, stems[exclusion]);
        struct block *block = &scan->open[exclusion];
        if (!word)
            continue;
        if (text_starts(word, "LINE"))
            exclude(scan, exclusion, line, line);
        else if (text_starts(word, "START") && !block->depth++)
            *block = (struct block){line, 1, marker};
        else if (text_starts(word, "STOP") && !block->depth)
            complain(scan, line, marker, "STOP has no START before it");
        else if (text_starts(word, "STOP") && !--block->depth)
            exclude(scan, exclusion, block->line, line - 1);
    }
}

static void read_line(struct scan *scan, const struct source_lines *text, uint32_t number)
{
    if (!bytes_hold(text->items[number].text, "COV"))
        return;
    for (const char *at = source_line_comments(text, number); *at; at++)
        for (size_t i = 0; i < COUNT_OF(prefixes) && (*at == 'L' || *at == 'G'); i++)
            if (text_starts(at, prefixes[i]))
                read_marker(scan, number, prefixes[i], at + strlen(prefixes[i]));
}

static bool has_mark(const struct scan *scan, uint32_t line, enum exclusion exclusion)
{
    return line <= scan->line_count && scan->excluded[line] & 1U << exclusion;
}

static bool leads_to_mark(const struct scan *scan, const struct branch *branch)
{
    for (uint32_t line = branch->target;
         line && line <= branch->last_target && line <= scan->line_count; line++)
        if (has_mark(scan, line, EXCLUDE_WAYS_HERE))
            return true;
    return false;
}

static bool is_excluded_function(const struct exclusions *exclusions,
                                 const struct function *function)
{
    const char *names[] = {function->name, demangle(function->name), function_title(function),
                           text_field(function_title(function), "", "(<")};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (exclusions_have_function(exclusions, names[i]))
            return true;
    return false;
}

static void apply_options(struct scan *scan, const struct exclusions *exclusions)
{
    struct functions functions = scan->source->functions;
    for (uint32_t line = 1; line <= scan->line_count; line++) {
        const char *text =
            bytes_field(scan->text->items[line].text, 0, scan->text->items[line].text.size);
        if (patterns_match(exclusions->lines, text))
            exclude(scan, EXCLUDE_ALL, line, line);
        if (patterns_match(exclusions->branches, text))
            exclude(scan, EXCLUDE_BRANCHES, line, line);
    }
    for (const struct function *function = functions.items;
         function < functions.items + functions.count; function++) {
        if (!is_excluded_function(exclusions, function))
            continue;
        uint32_t end =
            function->end_line ? function->end_line : end_of_body(scan->text, function->line);
        exclude(scan, EXCLUDE_ALL, function->line, end ? end : function->line);
    }
}

static void remove_excluded(const struct scan *scan)
{
    struct source *source = scan->source;
    for (const struct line *line = source->lines.items;
         line < source->lines.items + source->lines.count; line++)
        if (line->count && has_mark(scan, line->line, EXCLUDE_UNREACHABLE))
            complain(scan, line->line, "this line", " is marked as unreachable, but it ran");
    for (size_t i = 0; i < source->branches.count; i++) {
        struct branch *branch = &source->branches.items[i];
        if (leads_to_mark(scan, branch) ||
            (branch->is_throw && has_mark(scan, branch->line, EXCLUDE_THROWS)) ||
            (!branch->count && has_mark(scan, branch->line, EXCLUDE_MISSED_BRANCHES)))
            branch->line = 0;
    }
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
        struct rows rows = source_rows(source, measure);
        for (size_t i = 0; i < rows.count; i++) {
            uint32_t *line = row_line(rows, i);
            if (has_mark(scan, *line, EXCLUDE_ALL) || has_mark(scan, *line, EXCLUDE_UNREACHABLE) ||
                (measure_is_of_forks(measure) && has_mark(scan, *line, EXCLUDE_BRANCHES)))
                *line = 0;
        }
    }
    source_sweep(source);
}

void markers_apply(struct source *source, const struct source_lines *text,
                   const struct selection *selection)
{
    struct scan scan = {.source = source,
                        .text = text,
                        .excluded = arena_allocate(text->count + 1, 1),
                        .line_count = text->count};
    if (exclusions_are_given(&selection->exclusions))
        apply_options(&scan, &selection->exclusions);
    for (uint32_t line = 1; line <= text->count && !selection->ignores_markers; line++)
        read_line(&scan, text, line);
    for (enum exclusion exclusion = 0; exclusion < BLOCK_EXCLUSIONS; exclusion++)
        if (scan.open[exclusion].depth)
            complain(&scan, scan.open[exclusion].line, scan.open[exclusion].marker,
                     "START has no STOP after it, so it excludes nothing");
    remove_excluded(&scan);
}
