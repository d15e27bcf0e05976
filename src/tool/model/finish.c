#include "tool/model/finish.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/heap.h"
#include "base/path.h"
#include "tool/model/consistency.h"
#include "tool/model/decisions.h"
#include "tool/model/functions.h"
#include "tool/model/markers.h"
#include "tool/model/optimised.h"
#include "tool/model/removed.h"
#include "tool/model/uncounted.h"
#include "tool/model/unused.h"
#include "tool/model/versions.h"

#include <string.h>

struct finishing {
    struct coverage *coverage, *idle;
    bool wants_idle;
    const struct text_cache *texts;
    struct includes includes;
    bool has_regions;
};

/* A change would move code onto lines that are now empty, and dropping those would hide what was
 * missed. */
static bool fits_counts(const struct source *source, const struct source_lines *text)
{
    struct functions functions = source->functions;
    for (size_t i = 0; (source->changed || source->versions.is_unchecked) && i < functions.count;
         i++)
        if (source_line_kind(text, functions.items[i].line) == LINE_EMPTY ||
            (functions.items[i].end_line &&
             source_line_kind(text, functions.items[i].end_line) == LINE_EMPTY))
            return false;
    return true;
}

static bool is_code(const struct source_lines *text, const struct selection *selection,
                    uint32_t line)
{
    bool is_system =
        text->system_header && !selection->filter.includes.count && line > text->system_header;
    return !is_system && source_line_kind(text, line) != LINE_EMPTY;
}

/* Lines go last, as the branches and conditions look for theirs. */
static void drop_what_is_not_code(struct source *source, const struct source_lines *text,
                                  const struct selection *selection)
{
    for (size_t i = 0; i < source->branches.count && selection->excludes_throws; i++)
        if (source->branches.items[i].is_throw)
            source->branches.items[i].line = 0;
    for (enum measure measure = MEASURE_COUNT; measure-- > 0;) {
        struct rows rows = source_rows(source, measure);
        struct lines lines = source->lines;
        for (size_t i = 0, at = 0; i < rows.count; i++) {
            uint32_t *line = row_line(rows, i);
            while (measure_is_of_forks(measure) && at < lines.count && lines.items[at].line < *line)
                at++;
            bool has_line = at < lines.count && lines.items[at].line == *line;
            if (!is_code(text, selection, *line) || (measure_is_of_forks(measure) && !has_line))
                *line = 0;
        }
    }
    source_sweep(source);
}

static size_t code_lines_of(struct functions functions, const struct source_lines *text)
{
    size_t count = 0;
    for (size_t i = 0; i < functions.count; i++)
        for (uint32_t line = functions.items[i].line; line <= functions.items[i].end_line; line++)
            count += source_line_kind(text, line) == LINE_CODE;
    return count;
}

/* A header that is new to the coverage is finished in its turn. Returns what the source has got. */
static struct functions add_unused(struct finishing *finishing, struct source *source,
                                   const struct source_lines *text)
{
    struct coverage *coverage = finishing->coverage;
    struct unused unused =
        unused_find(&finishing->includes, source, coverage_at(finishing->idle, source->path), text);
    for (size_t i = 0; i < unused.headers.count && !coverage->is_filtered; i++) {
        const char *path = unused.headers.items[i];
        if (!coverage_at(coverage, path) && filter_wants(&coverage->selection.filter, path, false))
            coverage_add(coverage, path)->is_compiled = true;
    }
    if (!finishing->wants_idle) {
        coverage->idle_lines += code_lines_of(unused.functions, text);
        coverage->idle_files += unused.functions.count != 0;
        return (struct functions){0};
    }
    for (const struct function *function = unused.functions.items;
         function < unused.functions.items + unused.functions.count; function++) {
        source_add_function(source, *function);
        if (finishing->has_regions)
            source_add_span(source, (struct code_span){0, function->line, function->column,
                                                       function->end_line, 1, 0});
    }
    source_settle(source);
    return unused.functions;
}

static void finish_source(struct finishing *finishing, struct source *source)
{
    const struct coverage *coverage = finishing->coverage;
    const struct selection *selection = &coverage->selection;
    struct arena_mark mark = arena_mark();
    struct bytes file = {0};
    struct source_lines text = {0};
    source_settle(source);
    const struct source_lines *known = text_cache_find(finishing->texts, source->path);
    bool has_patterns = exclusions_are_given(&selection->exclusions);
    if (known && !known->may_have_markers && !has_patterns)
        text = *known;
    else if (file_map(source->path, &file))
        text = source_lines_read(file, language_of(source->path));
    source->line_count = (uint32_t)text.count;
    struct source_lines trusted = fits_counts(source, &text) ? text : (struct source_lines){0};
    source->changed |= trusted.known != text.known;
    struct functions unused = {0};
    if (source == coverage_at(coverage, source->path) && !coverage->has_lost_functions)
        unused = add_unused(finishing, source, &trusted);
    functions_unify(source, &trusted);
    decisions_judge(source);
    consistency_join_branches(source);
    drop_what_is_not_code(source, &trusted, selection);
    consistency_mark_uncertain(source);
    consistency_restore(source);
    uncounted_add(source, &trusted);
    if (trusted.language == LANGUAGE_RUST)
        unused_doubt(source, unused, DOUBT_NO_COUNTERS);
    else if (coverage->is_optimised)
        unused_doubt(source, unused, DOUBT_INLINED);
    optimised_doubt(source, &trusted);
    if (has_patterns || text.may_have_markers)
        markers_apply(source, &text, selection);
    file_unmap(file);
    arena_release(mark);
}

static bool is_within_function(const struct source *source, uint32_t line)
{
    struct functions functions = source->functions;
    size_t next = rows_position(ROWS(functions), line + 1);
    return next && functions.items[next - 1].end_line >= line;
}

/* Leaves what `known` lacks. Within a function that it has, another build's lines and branches are
 * no news: compilers differ about which lines count. */
static void take_away(struct source *idle, const struct source *known)
{
    for (size_t i = 0; i < idle->functions.count; i++)
        if (is_within_function(known, idle->functions.items[i].end_line))
            idle->functions.items[i].line = 0;
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
        struct rows rows = source_rows(idle, measure);
        for (size_t i = 0; i < rows.count; i++) {
            uint32_t *line = row_line(rows, i);
            if (idle->changed || source_line_at(known, *line) || is_within_function(known, *line))
                *line = 0;
        }
    }
    source_sweep(idle);
}

/* As is the source of a test that configure has compiled. */
static bool was_removed(const struct source *source)
{
    return source->missing && (file_status(path_folder(source->path)).kind == FILE_FOLDER ||
                               source_was_removed(source->path));
}

static void add_idle(struct finishing *finishing, struct source *idle)
{
    struct coverage *coverage = finishing->coverage;
    struct source *known = coverage_at(coverage, idle->path);
    source_settle(idle);
    if (known) {
        known->is_only_system = false;
        source_settle(known);
        take_away(idle, known);
    }
    if (was_removed(idle) || !(idle->lines.count + idle->functions.count))
        return;
    if (!finishing->wants_idle) {
        finish_source(finishing, idle);
        coverage->idle_lines += idle->lines.count;
        coverage->idle_files += idle->lines.count != 0;
        return;
    }
    known = coverage_add(coverage, idle->path);
    known->changed |= idle->changed;
    if (idle->changed && idle->versions.earlier_build && !known->versions.earlier_build)
        known->versions.earlier_build = heap_text(idle->versions.earlier_build);
    known->versions.is_unchecked |= idle->versions.is_unchecked;
    source_add_all(known, idle);
}

static void resolve_versions(struct coverage *coverage, struct coverage *idle)
{
    struct coverage *both[] = {coverage, idle};
    struct time_evidence evidence = {0};
    for (size_t side = 0; side < COUNT_OF(both); side++)
        for (size_t i = 0; i < both[side]->count; i++)
            if (!side || !coverage_at(coverage, idle->sources[i]->path) ||
                idle->sources[i]->versions.has_current)
                versions_weigh(&evidence, both[side]->sources[i]);
    for (size_t side = 0; side < COUNT_OF(both); side++)
        for (size_t i = 0; i < both[side]->count; i++)
            versions_judge_times(both[side]->sources[i], &evidence);
    for (size_t side = 0; side < COUNT_OF(both); side++) {
        for (size_t i = 0; i < both[side]->count; i++) {
            struct source *source = both[side]->sources[i];
            if (versions_resolve(source, coverage_at(both[!side], source->path)) && !side)
                list_add(&coverage->leftovers, source->path);
        }
    }
}

static int compare_sources(const void *left, const void *right)
{
    return strcmp((*(struct source *const *)left)->path, (*(struct source *const *)right)->path);
}

void coverage_finish(struct coverage *coverage, struct coverage *idle, bool all,
                     const struct text_cache *texts)
{
    struct finishing finishing = {coverage, idle, all, texts, {.coverage = coverage}, false};
    resolve_versions(coverage, idle);
    for (size_t i = 0; i < idle->count; i++)
        if (!idle->sources[i]->is_only_system)
            add_idle(&finishing, idle->sources[i]);
    for (size_t i = 0; i < idle->include_list.count; i++)
        *HEAP_PUSH(coverage->include_list.items, coverage->include_list.count) =
            heap_text(idle->include_list.items[i]);
    coverage->is_optimised |= idle->is_optimised;
    coverage->is_filtered |= idle->is_filtered;
    for (size_t i = 0; i < coverage->count; i++)
        finishing.has_regions |= coverage->sources[i]->spans.count != 0;
    includes_open(&finishing.includes);
    for (size_t i = 0; i < coverage->count; i++) {
        if (coverage->sources[i]->is_only_system)
            source_empty(coverage->sources[i]);
        else
            finish_source(&finishing, coverage->sources[i]);
    }
    includes_close(&finishing.includes);
    array_sort((void *)coverage->sources, coverage->count, sizeof(struct source *),
               compare_sources);
    size_t kept = 0;
    for (size_t i = 0; i < coverage->count; i++) {
        if (coverage->sources[i]->changed)
            list_add(&coverage->changed, coverage->sources[i]->path);
        if (coverage->sources[i]->lines.count)
            coverage->sources[kept++] = coverage->sources[i];
    }
    coverage->count = kept;
}
