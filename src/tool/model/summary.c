#include "tool/model/summary.h"

#include "base/arena.h"
#include "tool/model/changes.h"

struct tally tally_of(struct source *const *sources, size_t count, enum measure measure)
{
    struct tally tally = {0};
    for (size_t i = 0; i < count; i++) {
        struct rows rows = source_rows(sources[i], measure);
        tally.covered += rows_covered(rows);
        tally.total += rows.count;
    }
    return tally;
}

/* A range goes on over lines without code, but not over those that a diff has left out. */
static bool follows_closely(const struct source *source, const struct line *line)
{
    for (uint32_t between = line[-1].line + 1; source->in_diff && between < line->line; between++)
        if (!source_is_in_diff(source, between))
            return false;
    return true;
}

static struct line_ranges list_ranges(const struct source *source, bool only_uncertain)
{
    struct line_ranges ranges = {0};
    bool is_open = false;
    for (const struct line *line = source->lines.items;
         line < source->lines.items + source->lines.count; line++) {
        bool belongs = only_uncertain ? line->is_uncertain : !line->count;
        if (belongs && !(is_open && line[-1].is_uncertain == line->is_uncertain &&
                         follows_closely(source, line)))
            *ARENA_PUSH(ranges.items, ranges.count) =
                (struct line_range){line->line, 0, line->is_uncertain};
        if (belongs)
            ranges.items[ranges.count - 1].last = line->line;
        ranges.line_count += belongs;
        is_open = belongs;
    }
    return ranges;
}

struct line_ranges summary_missed(const struct source *source)
{
    return list_ranges(source, false);
}

struct summary summary_make(const struct coverage *coverage, bool lists_missed,
                            size_t skipped_files)
{
    struct summary summary = {.files = arena_allocate(coverage->count, sizeof *summary.files),
                              .count = coverage->count,
                              .lists_missed = lists_missed,
                              .skipped_files = skipped_files};
    for (size_t i = 0; i < coverage->count; i++) {
        struct file_summary *file = &summary.files[i];
        file->path = coverage_path(coverage, coverage->sources[i]->path);
        for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
            file->tallies[measure] = tally_of(&coverage->sources[i], 1, measure);
            summary.total.tallies[measure].covered += file->tallies[measure].covered;
            summary.total.tallies[measure].total += file->tallies[measure].total;
        }
        if (lists_missed)
            file->missed = list_ranges(coverage->sources[i], false);
        if (coverage->sources[i]->doubt_reasons)
            file->uncertain = list_ranges(coverage->sources[i], true);
        summary.total.uncertain.line_count += file->uncertain.line_count;
        if (file->uncertain.count)
            summary.doubt_reasons |= coverage->sources[i]->doubt_reasons;
    }
    return summary;
}
