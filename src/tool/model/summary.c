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
static bool continues_range(const struct source *source, const struct line *line)
{
    for (uint32_t between = line[-1].line + 1; source->in_diff && between < line->line; between++)
        if (!source_is_in_diff(source, between))
            return false;
    return !line[-1].count;
}

static void list_missed(struct file_summary *file, const struct source *source)
{
    for (size_t i = 0; i < source->lines.count; i++) {
        const struct line *line = &source->lines.items[i];
        if (line->count)
            continue;
        if (!file->missed_count || !continues_range(source, line))
            ARENA_PUSH(file->missed, file->missed_count)->first = line->line;
        file->missed[file->missed_count - 1].last = line->line;
    }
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
            list_missed(file, coverage->sources[i]);
    }
    return summary;
}
