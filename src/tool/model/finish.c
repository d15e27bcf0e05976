#include "tool/model/finish.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "tool/model/consistency.h"
#include "tool/model/decisions.h"
#include "tool/model/functions.h"
#include "tool/model/markers.h"
#include "tool/model/uncounted.h"

#include <string.h>

/* A checkout makes sources newer than the build without changing them. A real change would move
 * code onto lines that are now empty, and dropping those would hide what was missed. */
static bool fits_counts(const struct source *source, const struct source_lines *text)
{
    struct functions functions = source->functions;
    for (size_t i = 0; source->changed && i < functions.count; i++)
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
            while (measure >= MEASURE_BRANCHES && at < lines.count && lines.items[at].line < *line)
                at++;
            bool has_line = at < lines.count && lines.items[at].line == *line;
            if (!is_code(text, selection, *line) || (measure >= MEASURE_BRANCHES && !has_line))
                *line = 0;
        }
    }
    source_sweep(source);
}

static void finish_source(struct source *source, const struct selection *selection,
                          const struct text_cache *texts)
{
    struct arena_mark mark = arena_mark();
    struct bytes file = {0};
    struct source_lines text = {0};
    source_settle(source);
    const struct source_lines *known = text_cache_find(texts, source->path);
    if (known && !known->may_have_markers)
        text = *known;
    else if (file_map(source->path, &file))
        text = source_lines_read(file, language_of(source->path));
    source->line_count = (uint32_t)text.count;
    struct source_lines trusted = fits_counts(source, &text) ? text : (struct source_lines){0};
    functions_unify(source, &trusted);
    decisions_judge(source);
    consistency_join_branches(source);
    drop_what_is_not_code(source, &trusted, selection);
    consistency_mark_uncertain(source);
    consistency_restore(source);
    uncounted_add(source, &trusted);
    if (!selection->ignores_markers && text.may_have_markers)
        markers_apply(source, &text);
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

static void add_all(struct source *source, const struct source *more)
{
    for (size_t i = 0; i < more->lines.count; i++)
        source_add_line(source, more->lines.items[i]);
    for (size_t i = 0; i < more->functions.count; i++)
        source_add_function(source, more->functions.items[i]);
    for (size_t i = 0; i < more->branches.count; i++)
        source_add_branch(source, more->branches.items[i]);
    for (size_t i = 0; i < more->conditions.count; i++)
        source_add_condition(source, more->conditions.items[i]);
}

/* As is the source of a test that configure has compiled. */
static bool was_removed(const struct source *source)
{
    return source->missing && file_status(path_folder(source->path)).kind == FILE_FOLDER;
}

static void add_idle(struct coverage *coverage, struct source *idle, bool all,
                     const struct text_cache *texts)
{
    struct source *known = coverage_twin(coverage, idle, false);
    source_settle(idle);
    if (known) {
        known->is_only_system = false;
        source_settle(known);
        take_away(idle, known);
    }
    if (was_removed(idle) || !(idle->lines.count + idle->functions.count))
        return;
    if (!all) {
        finish_source(idle, &coverage->selection, texts);
        coverage->idle_lines += idle->lines.count;
        coverage->idle_files += idle->lines.count != 0;
        return;
    }
    known = coverage_twin(coverage, idle, true);
    known->changed |= idle->changed;
    add_all(known, idle);
}

static int compare_sources(const void *left, const void *right)
{
    return strcmp((*(struct source *const *)left)->path, (*(struct source *const *)right)->path);
}

void coverage_finish(struct coverage *coverage, struct coverage *idle, bool all,
                     const struct text_cache *texts)
{
    for (size_t i = 0; i < idle->count; i++)
        if (!idle->sources[i]->is_only_system)
            add_idle(coverage, idle->sources[i], all, texts);
    size_t kept = 0;
    for (size_t i = 0; i < coverage->count; i++) {
        if (coverage->sources[i]->is_only_system)
            source_empty(coverage->sources[i]);
        else
            finish_source(coverage->sources[i], &coverage->selection, texts);
        if (coverage->sources[i]->lines.count)
            coverage->sources[kept++] = coverage->sources[i];
    }
    coverage->count = kept;
    array_sort((void *)coverage->sources, kept, sizeof(struct source *), compare_sources);
}
