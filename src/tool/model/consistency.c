#include "tool/model/consistency.h"

#include "base/arena.h"

static void join_on_line(struct branches branches)
{
    size_t imported = 0;
    for (size_t i = 0; i < branches.count; i++)
        imported += branches.items[i].is_imported;
    if (2 * imported != branches.count)
        return;
    struct branch *own = branches.items;
    for (struct branch *branch = branches.items; branch < branches.items + branches.count;
         branch++) {
        if (!branch->is_imported)
            continue;
        while (own->is_imported)
            own++;
        own++->count += branch->count;
        branch->line = 0;
    }
}

void consistency_join_branches(struct source *source)
{
    struct branches all = source->branches;
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && all.items[end].line == all.items[first].line)
            end++;
        join_on_line((struct branches){all.items + first, end - first, 0});
    }
    source_sweep(source);
}

static bool is_missed(const struct source *source, uint32_t number)
{
    const struct line *line = source_line_at(source, number);
    return line && !line->count;
}

/* Its first and last lines may be shared with other code, and so may all of a function within it.
 */
static bool has_run_inside(const struct source *source, const struct function *function)
{
    struct lines lines = source->lines;
    for (size_t at = rows_position(ROWS(lines), function->line + 1);
         at < lines.count && lines.items[at].line < function->end_line; at++)
        if (lines.items[at].count)
            return true;
    return false;
}

static void mark_unproved(struct source *source)
{
    for (const struct doubt *doubt = source->doubts.items;
         doubt < source->doubts.items + source->doubts.count; doubt++) {
        struct line *line =
            doubt->reason == DOUBT_UNFINISHED ? source_line_at(source, doubt->line) : NULL;
        if (line)
            line->is_unproved = line->count <= doubt->count;
    }
}

void consistency_mark_uncertain(struct source *source)
{
    struct lines lines = source->lines;
    mark_unproved(source);
    uint64_t *changes =
        source->doubts.count ? arena_allocate(lines.count + 1, sizeof *changes) : NULL;
    for (const struct doubt *doubt = source->doubts.items;
         doubt < source->doubts.items + source->doubts.count; doubt++) {
        if (doubt->reason >= DOUBT_TOO_LOW)
            continue;
        changes[rows_position(ROWS(lines), doubt->line)] += doubt->count;
        changes[rows_position(ROWS(lines), doubt->last_line + 1)] -= doubt->count;
    }
    uint64_t excess = 0;
    for (size_t i = 0; changes && i < lines.count; i++) {
        excess += changes[i];
        lines.items[i].is_uncertain = lines.items[i].count && lines.items[i].count <= excess;
        if (lines.items[i].is_uncertain)
            lines.items[i].count = 0;
    }
    for (const struct doubt *doubt = source->doubts.items;
         doubt < source->doubts.items + source->doubts.count; doubt++) {
        if (doubt->reason == DOUBT_UNFINISHED)
            continue;
        unsigned reason = doubt->reason == DOUBT_TOO_LOW ? DOUBT_NO_COUNTERS : doubt->reason;
        if (doubt->reason == DOUBT_TOO_LOW && is_missed(source, doubt->line))
            source_line_at(source, doubt->line)->is_uncertain = true;
        for (size_t i = rows_position(ROWS(lines), doubt->line);
             i < lines.count && lines.items[i].line <= doubt->last_line &&
             !(source->doubt_reasons & 1U << reason);
             i++)
            source->doubt_reasons |= (unsigned)lines.items[i].is_uncertain << reason;
    }
}

void consistency_restore(struct source *source)
{
    struct branches branches = source->branches;
    struct functions functions = source->functions;
    for (size_t i = 0; i < functions.count; i++) {
        struct function *function = &functions.items[i];
        bool holds_another = i + 1 < functions.count && function[1].line < function->end_line;
        if (function->count && function->end_line && !has_run_inside(source, function) &&
            is_missed(source, function->line))
            *source_line_at(source, function->line) =
                (struct line){.count = 1, .line = function->line};
        else if (!function->count && source->in_flight && !holds_another &&
                 has_run_inside(source, function))
            function->count = 1;
    }
    for (size_t i = 0; i < branches.count; i++)
        if (is_missed(source, branches.items[i].line))
            branches.items[i].count = 0;
    for (size_t i = 0; i < source->spans.count && source->doubt_reasons; i++) {
        const struct line *line = source_line_at(source, source->spans.items[i].line);
        if (line && line->is_uncertain)
            source->spans.items[i].count = 0;
    }
}
