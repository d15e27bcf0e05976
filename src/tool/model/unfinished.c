#include "tool/model/unfinished.h"

#include "base/arena.h"
#include "tool/model/recursion.h"

static uint64_t most_calls(const struct coverage *coverage, const struct source *source)
{
    struct runs runs = coverage_runs(coverage);
    return (runs.uncorrected + runs.live) * source->threads;
}

static void bound_source(struct source *source, uint64_t most, const struct map *recursive)
{
    uint32_t recursive_until = 0;
    const struct function *function = source->functions.items;
    for (struct line *line = source->lines.items; line < source->lines.items + source->lines.count;
         line++) {
        for (; function < source->functions.items + source->functions.count &&
               function->line <= line->line;
             function++) {
            uintptr_t address = (uintptr_t)function;
            if (function->end_line > recursive_until && map_get(recursive, KEY_OF(address)))
                recursive_until = function->end_line;
        }
        line->is_unproved &= most && (line->count <= most || line->line <= recursive_until);
    }
}

void unfinished_bound(struct coverage *coverage)
{
    struct runs runs = coverage_runs(coverage);
    struct map recursive =
        runs.uncorrected + runs.live ? recursion_find(coverage) : (struct map){0};
    for (size_t i = 0; i < coverage->count; i++)
        bound_source(coverage->sources[i], most_calls(coverage, coverage->sources[i]), &recursive);
    map_free(&recursive);
}

/* A function is counted at its entry. A branch or a region may be derived on a line that is proved.
 */
size_t unfinished_count(const struct coverage *coverage, const struct source *source,
                        enum measure measure)
{
    uint64_t most = most_calls(coverage, source);
    struct rows rows = source_rows(source, measure);
    size_t count = 0;
    for (size_t i = 0; i < rows.count && most && measure != MEASURE_FUNCTIONS; i++) {
        const struct line *line = source_line_at(source, *row_line(rows, i));
        count += *row_count(rows, i) && ((line && line->is_unproved) ||
                                         (measure != MEASURE_LINES && *row_count(rows, i) <= most));
    }
    return count;
}
