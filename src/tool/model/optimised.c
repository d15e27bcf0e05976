#include "tool/model/optimised.h"

#include "base/arena.h"
#include "base/map.h"
#include "tool/model/contradictions.h"
#include "tool/source/brackets.h"
#include "tool/source/definitions.h"
#include "tool/source/statements.h"

struct inlining {
    struct source *source;
    const struct source_lines *text;
    struct map uncalled; /* by a name, the last of those functions that has it */
    struct candidate {
        const struct definition *function;
        struct candidate *namesake;
    } *candidates;
    uint32_t *waiting; /* lines that may have run, and whose calls have not been followed */
    size_t count;
};

static struct lines lines_between(const struct source *source, uint32_t first, uint32_t last)
{
    size_t start = rows_position(ROWS(source->lines), first);
    size_t end = rows_position(ROWS(source->lines), last + 1);
    return (struct lines){.items = source->lines.items + start,
                          .count = end > start ? end - start : 0};
}

static void doubt_function(struct inlining *inlining, const struct definition *function)
{
    struct lines lines =
        lines_between(inlining->source, LINE_OF(function->start), LINE_OF(function->end));
    for (struct line *line = lines.items; line < lines.items + lines.count; line++) {
        if (line->count || line->is_uncertain)
            continue;
        line->is_uncertain = true;
        inlining->source->doubt_reasons |= 1U << DOUBT_INLINED;
        *ARENA_PUSH(inlining->waiting, inlining->count) = line->line;
    }
}

static void follow_calls(struct inlining *inlining, uint32_t line)
{
    uint64_t place = PLACE_AT(line, 1);
    for (const char *word; *(word = word_take(inlining->text, &place, PLACE_AT(line + 1, 1)));) {
        struct candidate *candidate = map_get(&inlining->uncalled, text_bytes(word));
        if (!candidate || LINE_OF(candidate->function->start) == line)
            continue;
        *map_place(&inlining->uncalled, text_bytes(word)) = NULL;
        for (; candidate; candidate = candidate->namesake)
            doubt_function(inlining, candidate->function);
    }
}

/* With -g, the first line of an inlined copy has a count. */
static bool lacks_calls(const struct source *source, uint32_t line)
{
    struct functions functions = source->functions;
    size_t at = rows_position(ROWS(functions), line);
    return at < functions.count && functions.items[at].line == line && !functions.items[at].count;
}

/* A function with no calls has been inlined if a line that ran calls it. Any unit may have done so
 * with that of a header. */
static void doubt_inlined(struct source *source, const struct source_lines *text)
{
    struct definitions all = definitions_find(text, NULL);
    struct inlining inlining = {source, text,
                                .candidates = arena_allocate(all.count, sizeof(struct candidate))};
    bool is_header = !language_is_compiled_alone(source->path);
    for (size_t i = 0; i < all.count; i++) {
        const struct definition *function = &all.items[i];
        struct lines lines =
            lines_between(source, LINE_OF(function->start), LINE_OF(function->end));
        if (!lines.count || (lines.items->count && !lacks_calls(source, lines.items->line)))
            continue;
        void **last = map_place(&inlining.uncalled, text_bytes(function->name));
        inlining.candidates[i] = (struct candidate){function, *last};
        *last = &inlining.candidates[i];
        if (is_header || rows_covered(ROWS(lines)))
            doubt_function(&inlining, function);
    }
    for (size_t i = 0; i < source->lines.count && inlining.uncalled.count; i++)
        if (source->lines.items[i].count || source->lines.items[i].is_uncertain)
            follow_calls(&inlining, source->lines.items[i].line);
    while (inlining.count)
        follow_calls(&inlining, inlining.waiting[--inlining.count]);
    map_free(&inlining.uncalled);
}

static bool has_missed_branch(const struct source *source, uint32_t first, uint32_t last)
{
    struct branches all = source->branches;
    for (size_t i = rows_position(ROWS(all), first); i < all.count && all.items[i].line <= last;
         i++)
        if (!all.items[i].count && !all.items[i].is_throw)
            return true;
    return false;
}

/* The arm starts after the line `head`. If the first line of the other way is missed, this one was
 * taken. */
static void add_arm(struct source *added, const struct source *source,
                    const struct source_lines *text, uint32_t head, uint32_t last,
                    uint32_t other_way)
{
    size_t other = rows_position(ROWS(source->lines), other_way);
    if (last > text->count || lines_between(source, head + 1, last).count ||
        (other < source->lines.count && !source->lines.items[other].count &&
         !rows_lie_between(ROWS(source->functions), head + 1, source->lines.items[other].line)))
        return;
    for (uint32_t line = head + 1; line <= last; line++)
        if (text->items[line].kind > LINE_CODE)
            return;
    for (uint32_t line = head + 1; line <= last; line++)
        if (code_has_operand(text->items[line].code, text->items[line].text.size))
            source_add_line(added, (struct line){.line = line, .is_uncertain = true});
}

/* One without conditions of its own has run, but how often is not known, as for an arm that has no
 * lines. */
static void drop_moved_arm(const struct source *source, const struct source_lines *text,
                           uint64_t start, uint64_t end, bool *is_dropped)
{
    struct lines lines = lines_between(source, LINE_OF(start) + 1, LINE_OF(end));
    for (size_t i = 0; i < lines.count; i++)
        if (!lines.items[i].is_uncertain)
            return;
    for (const char *word; *(word = word_take(text, &start, end));)
        if (text_matches_any(word, "if for while switch"))
            return;
    for (size_t i = 0; i < lines.count; i++)
        is_dropped[&lines.items[i] - source->lines.items] = true;
}

/* An arm without counts of its own has run for certain only if every branch of its condition was
 * taken. */
static void judge_arms(struct source *added, const struct source *source,
                       const struct source_lines *text, uint32_t line, bool *is_dropped)
{
    uint64_t place = PLACE_AT(line, 1);
    const char *word;
    while (text_matches_any(word = word_take(text, &place, PLACE_AT(line + 1, 1)), "} else"))
        continue;
    uint64_t closing = text_equal(word, "if") ? bracket_closing_call(text, place) : 0;
    uint64_t end = closing > place ? statement_end(text, closing + 1) : 0;
    if (!end)
        return;
    uint32_t head = LINE_OF(closing);
    uint64_t rest = end;
    uint64_t else_end =
        text_equal(word_take(text, &rest, UINT64_MAX), "else") ? statement_end(text, rest) : 0;
    if (has_missed_branch(source, line, head)) {
        add_arm(added, source, text, head, LINE_OF(end), LINE_OF(end) + 1);
        if (else_end)
            add_arm(added, source, text, LINE_OF(rest), LINE_OF(else_end), head + 1);
    } else if (rows_lie_between(ROWS(source->branches), line, head)) {
        drop_moved_arm(source, text, closing + 1, end, is_dropped);
        drop_moved_arm(source, text, rest, else_end, is_dropped);
    }
}

void optimised_doubt(struct source *source, const struct source_lines *text)
{
    struct source added = {0};
    if (!source->is_optimised || text->language != LANGUAGE_C)
        return;
    if (source->may_be_inlined && rows_covered(ROWS(source->functions)) < source->functions.count)
        doubt_inlined(source, text);
    contradictions_doubt(source, text);
    bool *is_dropped = arena_allocate(source->lines.count, sizeof *is_dropped);
    for (size_t i = 0; i < source->lines.count; i++)
        if (source->lines.items[i].count)
            judge_arms(&added, source, text, source->lines.items[i].line, is_dropped);
    for (size_t i = 0; i < source->lines.count; i++)
        if (is_dropped[i])
            source->lines.items[i].line = 0;
    source_sweep(source);
    for (size_t i = 0; i < added.lines.count; i++) {
        source_add_line(source, added.lines.items[i]);
        source->doubt_reasons |= 1U << DOUBT_OPTIMISED;
    }
    source_empty(&added);
    source_settle(source);
}
