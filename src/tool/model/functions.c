#include "tool/model/functions.h"

#include "base/arena.h"
#include "base/heap.h"
#include "tool/model/demangle.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The instances of one function form a tree, whose root is the one that stands for them. */
struct instance {
    struct item *item;
    struct instance *parent;
    const char *label;
};

static struct instance *root_of(struct instance *instance)
{
    while (instance->parent) {
        if (instance->parent->parent)
            instance->parent = instance->parent->parent;
        instance = instance->parent;
    }
    return instance;
}

/* The root is the first compiled one, so that a function keeps its name from report to report. */
static void join(struct instance *one, struct instance *other)
{
    one = root_of(one);
    other = root_of(other);
    int order = order_of(one->item->traits & TRAIT_UNUSED, other->item->traits & TRAIT_UNUSED);
    if (one != other && (order ? order < 0 : one < other))
        other->parent = one;
    else if (one != other)
        one->parent = other;
}

static int compare_labels(const void *left, const void *right)
{
    const struct instance *one = *(struct instance *const *)left;
    const struct instance *other = *(struct instance *const *)right;
    int order = strcmp(one->label, other->label);
    return order ? order : (one > other) - (one < other);
}

/* Joins those of one label whose lines overlap. */
static void join_by_label(struct instance *instances, size_t count)
{
    struct instance **sorted = (struct instance **)arena_allocate(count, sizeof(struct instance *));
    for (size_t i = 0; i < count; i++)
        sorted[i] = &instances[i];
    array_sort((void *)sorted, count, sizeof(struct instance *), compare_labels);
    for (size_t i = 1; i < count; i++) {
        const struct item *earlier = sorted[i - 1]->item;
        if (text_equal(sorted[i - 1]->label, sorted[i]->label) &&
            (sorted[i]->item->line <= earlier->end_line || !earlier->end_line ||
             !sorted[i]->item->end_line))
            join(sorted[i - 1], sorted[i]);
    }
}

static bool is_in_macro(const struct item *item, const struct source_lines *text)
{
    return item->traits & TRAIT_IN_MACRO ||
           (item->traits & TRAIT_MAY_BE_IN_MACRO &&
            (!text->known || source_line_kind(text, item->line) == LINE_DEFINITION));
}

/* One compiler starts all instances of a definition at one place. */
static void join_by_place(struct instance *instances, size_t count, const struct source_lines *text)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        const struct item *item = instances[first].item;
        while (end < count && instances[end].item->line == item->line &&
               instances[end].item->column == item->column && instances[end].item->key == item->key)
            end++;
        for (size_t i = first; i < end && end - first > 1; i++)
            instances[i].label =
                is_in_macro(item, text) ? demangle_definition(instances[i].item->name) : "";
        if (end - first > 1)
            join_by_label(instances + first, end - first);
    }
}

static bool only_closes(const struct source_lines *text, uint32_t line)
{
    struct bytes row =
        text->known && line <= text->count ? text->items[line].text : text_bytes("?");
    return strspn(text_copy((const char *)row.data, row.size), " \t\r});,") == row.size;
}

/* Such a function may lie within one that ran, as the method of a local class does. */
static void add_unused_lines(struct source *source, const struct item *function,
                             const struct source_lines *text, struct items known)
{
    bool in_macro = is_in_macro(function, text);
    for (uint32_t line = function->line; line <= function->end_line; line++) {
        size_t at = items_position(known, line);
        enum line_kind kind = source_line_kind(text, line);
        if (at < known.count && known.items[at].line == line) {
            if (line > function->line && (line < function->end_line || only_closes(text, line)) &&
                !in_macro)
                known.items[at].count = 0;
        } else if (kind == LINE_CODE || (in_macro && kind == LINE_DEFINITION)) {
            source_add(source, ITEM_LINE, (struct item){.line = line});
        }
    }
}

static void add_lines_of_unused(struct source *source, const struct source_lines *text)
{
    struct items functions = source->kinds[ITEM_FUNCTION];
    struct items known = source->kinds[ITEM_LINE];
    source->kinds[ITEM_LINE] = (struct items){0};
    for (size_t i = 0; i < functions.count; i++)
        if (functions.items[i].traits & TRAIT_UNUSED)
            add_unused_lines(source, &functions.items[i], text, known);
    struct items added = source->kinds[ITEM_LINE];
    source->kinds[ITEM_LINE] = known;
    for (size_t i = 0; i < added.count; i++)
        source_add(source, ITEM_LINE, added.items[i]);
    free(added.items);
    items_settle(&source->kinds[ITEM_LINE]);
}

/* Consumers know a function by its name. Two of one name come from the arms of an #if. */
static void make_names_differ(struct items functions)
{
    struct map names = {0};
    for (struct item *item = functions.items; item < functions.items + functions.count; item++) {
        while (!map_add(&names, text_bytes(item->name))) {
            const char *longer = text_format("%s.%" PRIu32, item->name, item->line);
            free((void *)item->name);
            item->name = heap_text(longer);
        }
    }
    map_free(&names);
}

void functions_unify(struct source *source, const struct source_lines *text)
{
    struct items *functions = &source->kinds[ITEM_FUNCTION];
    if (!functions->count)
        return;
    struct instance *instances = arena_allocate(functions->count, sizeof *instances);
    for (size_t i = 0; i < functions->count; i++)
        instances[i] = (struct instance){&functions->items[i], NULL, functions->items[i].name};
    join_by_label(instances, functions->count); /* compilers disagree about the first line */
    join_by_place(instances, functions->count, text);
    for (struct instance *instance = instances; instance < instances + functions->count;
         instance++) {
        if (instance->parent) {
            root_of(instance)->item->count += instance->item->count;
            instance->item->line = 0;
        }
    }
    items_sweep(functions);
    make_names_differ(*functions);
    add_lines_of_unused(source, text);
}
