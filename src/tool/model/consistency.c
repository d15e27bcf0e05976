#include "tool/model/consistency.h"

static void join_on_line(struct items branches)
{
    size_t imported = 0;
    for (size_t i = 0; i < branches.count; i++)
        imported += (branches.items[i].traits & TRAIT_IMPORTED) != 0;
    struct item *own = branches.items;
    for (struct item *item = branches.items;
         2 * imported == branches.count && item < branches.items + branches.count; item++) {
        if (!(item->traits & TRAIT_IMPORTED))
            continue;
        while (own->traits & TRAIT_IMPORTED)
            own++;
        own++->count += item->count;
        item->line = 0;
    }
}

void consistency_join_branches(struct source *source)
{
    struct items *all = &source->kinds[ITEM_BRANCH];
    for (size_t first = 0, end = 0; first < all->count; first = end) {
        while (end < all->count && all->items[end].line == all->items[first].line)
            end++;
        join_on_line((struct items){all->items + first, end - first, 0});
    }
    items_sweep(all);
}

static bool is_missed(const struct source *source, uint32_t line)
{
    struct items found = items_on_line(source->kinds[ITEM_LINE], line);
    return found.count && !found.items->count;
}

/* Its first and last lines may be shared with other code, and so may all of a function within it.
 */
static bool has_run_inside(const struct source *source, const struct item *function)
{
    struct items lines = source->kinds[ITEM_LINE];
    for (size_t at = items_position(lines, function->line + 1);
         at < lines.count && lines.items[at].line < function->end_line; at++)
        if (lines.items[at].count)
            return true;
    return false;
}

void consistency_restore(struct source *source)
{
    struct items branches = source->kinds[ITEM_BRANCH];
    struct items functions = source->kinds[ITEM_FUNCTION];
    for (size_t i = 0; i < functions.count; i++) {
        struct item *function = &functions.items[i];
        bool holds_another = i + 1 < functions.count && function[1].line < function->end_line;
        if (function->count && function->end_line && !has_run_inside(source, function) &&
            is_missed(source, function->line))
            items_on_line(source->kinds[ITEM_LINE], function->line).items->count = 1;
        else if (!function->count && source->in_flight && !holds_another &&
                 has_run_inside(source, function))
            function->count = 1;
    }
    for (size_t i = 0; i < branches.count; i++)
        if (is_missed(source, branches.items[i].line))
            branches.items[i].count = 0;
}
