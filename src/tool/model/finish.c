#include "tool/model/finish.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "tool/model/consistency.h"
#include "tool/model/decisions.h"
#include "tool/model/functions.h"
#include "tool/model/markers.h"
#include "tool/model/source_text.h"

#include <string.h>

static bool has_line(const struct source *source, uint32_t line)
{
    return items_on_line(source->kinds[ITEM_LINE], line).count;
}

static void settle(struct source *source)
{
    for (enum item_kind kind = 0; kind < ALL_ITEM_KINDS; kind++)
        items_settle(&source->kinds[kind]);
}

/* A checkout makes sources newer than the build without changing them. A real change would move
 * code onto lines that are now empty, and dropping those would hide what was missed. */
static bool fits_counts(const struct source *source, const struct source_lines *text)
{
    struct items functions = source->kinds[ITEM_FUNCTION];
    for (size_t i = 0; source->changed && i < functions.count; i++)
        if (source_line_kind(text, functions.items[i].line) == LINE_EMPTY ||
            (functions.items[i].end_line &&
             source_line_kind(text, functions.items[i].end_line) == LINE_EMPTY))
            return false;
    return true;
}

static void drop_what_is_not_code(struct source *source, const struct source_lines *text,
                                  const struct selection *selection)
{
    uint32_t end =
        text->system_header && !selection->filter.includes.count ? text->system_header : UINT32_MAX;
    for (enum item_kind kind = 0; kind < ITEM_KINDS; kind++) {
        struct items *items = &source->kinds[kind];
        for (size_t i = 0; i < items->count; i++) {
            struct item *item = &items->items[i];
            if (item->line > end || source_line_kind(text, item->line) == LINE_EMPTY ||
                (item->traits & TRAIT_THROWS && selection->excludes_throws) ||
                (kind >= ITEM_BRANCH && !has_line(source, item->line)))
                item->line = 0;
        }
        items_sweep(items);
    }
}

static void finish_source(struct source *source, const struct selection *selection)
{
    struct arena_mark mark = arena_mark();
    struct bytes file = {0};
    struct source_lines text = {0};
    settle(source);
    if (file_map(source->path, &file))
        text = source_lines_read_as(source->path, source_text_without_mark(file));
    source->line_count = (uint32_t)text.count;
    struct source_lines trusted = fits_counts(source, &text) ? text : (struct source_lines){0};
    functions_unify(source, &trusted);
    decisions_judge(source);
    consistency_join_branches(source);
    drop_what_is_not_code(source, &trusted, selection);
    consistency_restore(source);
    if (!selection->ignores_markers)
        markers_apply(source, &text);
    file_unmap(file);
    arena_release(mark);
}

static bool is_within_function(const struct source *source, uint32_t line)
{
    struct items functions = source->kinds[ITEM_FUNCTION];
    size_t next = items_position(functions, line + 1);
    return next && functions.items[next - 1].end_line >= line;
}

/* Leaves what `known` lacks. Within a function that it has, another build's lines and branches are
 * no news: compilers differ about which lines count. */
static void take_away(struct source *idle, const struct source *known)
{
    for (enum item_kind kind = 0; kind < ITEM_KINDS; kind++) {
        struct items *items = &idle->kinds[kind];
        for (size_t i = 0; i < items->count; i++) {
            struct item *item = &items->items[i];
            if (idle->changed || has_line(known, item->line) ||
                is_within_function(known, item->line) || is_within_function(known, item->end_line))
                item->line = 0;
        }
        items_sweep(items);
    }
}

/* As is the source of a test that configure has compiled. */
static bool was_removed(const struct source *source)
{
    return source->missing && file_status(path_folder(source->path)).kind == FILE_FOLDER;
}

static void add_idle(struct coverage *coverage, struct source *idle, bool all)
{
    struct source *known = coverage_twin(coverage, idle, false);
    settle(idle);
    if (known) {
        known->is_only_system = false;
        settle(known);
        take_away(idle, known);
    }
    if (was_removed(idle) || !(idle->kinds[ITEM_LINE].count + idle->kinds[ITEM_FUNCTION].count))
        return;
    if (!all) {
        finish_source(idle, &coverage->selection);
        coverage->idle_lines += idle->kinds[ITEM_LINE].count;
        coverage->idle_files += idle->kinds[ITEM_LINE].count != 0;
        return;
    }
    known = coverage_twin(coverage, idle, true);
    known->changed |= idle->changed;
    for (enum item_kind kind = 0; kind < ITEM_KINDS; kind++)
        for (size_t i = 0; i < idle->kinds[kind].count; i++)
            source_add(known, kind, idle->kinds[kind].items[i]);
}

static int compare_sources(const void *left, const void *right)
{
    return strcmp((*(struct source *const *)left)->path, (*(struct source *const *)right)->path);
}

void coverage_finish(struct coverage *coverage, struct coverage *idle, bool all)
{
    for (size_t i = 0; i < idle->count; i++)
        if (!idle->sources[i]->is_only_system)
            add_idle(coverage, idle->sources[i], all);
    size_t kept = 0;
    for (size_t i = 0; i < coverage->count; i++) {
        if (coverage->sources[i]->is_only_system)
            source_empty(coverage->sources[i]);
        else
            finish_source(coverage->sources[i], &coverage->selection);
        if (coverage->sources[i]->kinds[ITEM_LINE].count)
            coverage->sources[kept++] = coverage->sources[i];
    }
    coverage->count = kept;
    array_sort((void *)coverage->sources, kept, sizeof(struct source *), compare_sources);
}
