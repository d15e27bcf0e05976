#include "tool/model/recursion.h"

#include "base/arena.h"
#include "tool/model/demangle.h"
#include "tool/source/brackets.h"
#include "tool/source/text_cache.h"

#include <stdlib.h>
#include <string.h>

#include "base/heap.h"

/* Functions of one name are one node. Side 0 has its callees, and side 1 its callers. */
struct node {
    struct neighbours {
        struct node **items;
        size_t count, left;
    } sides[2];
    bool is_removed;
};

struct graph {
    struct map by_name;
    struct node **nodes;
    size_t count;
};

static struct bytes name_of(const struct function *function)
{
    const char *name = text_field(demangle_definition(function->name), "", "(.");
    size_t end = strlen(name);
    while (end && name[end - 1] == ':')
        end--;
    size_t start = end;
    while (start && name[start - 1] != ':')
        start--;
    return (struct bytes){(const unsigned char *)name + start, end - start};
}

static void add_neighbour(struct neighbours *neighbours, struct node *node)
{
    neighbours->items =
        (struct node **)heap_grow((void *)neighbours->items, neighbours->count, sizeof(void *));
    neighbours->items[neighbours->count++] = node;
    neighbours->left++;
}

static void add_calls(struct graph *graph, const struct function *function,
                      const struct source_lines *text)
{
    struct node *caller = map_get(&graph->by_name, name_of(function));
    uint64_t place = PLACE_AT(function->line, 1);
    uint64_t end = PLACE_AT(function->end_line + 1, 1);
    bool is_in_body = false;
    for (const char *word, *last = ""; *(word = word_take(text, &place, end)); last = word) {
        struct node *callee =
            is_in_body && strchr("(<", *word) ? map_get(&graph->by_name, text_bytes(last)) : NULL;
        is_in_body |= *word == '{';
        if (callee) {
            add_neighbour(&caller->sides[0], callee);
            add_neighbour(&callee->sides[1], caller);
        }
    }
}

/* What is left after taking away each node that has no caller or no callee has all the cycles. */
static void remove_ends(const struct graph *graph)
{
    struct node **waiting = (struct node **)arena_allocate(graph->count, sizeof(void *));
    size_t count = 0;
    for (size_t i = 0; i < graph->count; i++) {
        struct node *node = graph->nodes[i];
        node->is_removed = !node->sides[0].left || !node->sides[1].left;
        if (node->is_removed)
            waiting[count++] = node;
    }
    while (count) {
        const struct node *node = waiting[--count];
        for (int side = 0; side < 2; side++) {
            for (size_t i = 0; i < node->sides[side].count; i++) {
                struct node *other = node->sides[side].items[i];
                if (!--other->sides[!side].left && !other->is_removed) {
                    other->is_removed = true;
                    waiting[count++] = other;
                }
            }
        }
    }
}

enum pass {
    PASS_NODES,
    PASS_CALLS,
    PASS_RESULTS
};

static void visit(struct graph *graph, const struct source *source, enum pass pass,
                  struct map *results)
{
    struct text_cache texts = {0};
    for (const struct function *function = source->functions.items;
         function < source->functions.items + source->functions.count; function++) {
        if (!function->count)
            continue;
        struct arena_mark mark = arena_mark();
        void **place = map_place(&graph->by_name, name_of(function));
        if (!*place) {
            graph->nodes =
                (struct node **)heap_grow((void *)graph->nodes, graph->count, sizeof(void *));
            graph->nodes[graph->count++] = *place =
                heap_copy(&(struct node){0}, sizeof(struct node));
        }
        if (pass == PASS_CALLS)
            add_calls(graph, function, text_cache_lines(&texts, source->path));
        uintptr_t address = (uintptr_t)function;
        if (pass == PASS_RESULTS && (source->missing || !((struct node *)*place)->is_removed))
            map_add(results, KEY_OF(address));
        arena_release(mark);
    }
    text_cache_free(&texts);
}

struct map recursion_find(const struct coverage *coverage)
{
    struct graph graph = {0};
    struct map results = {0};
    for (enum pass pass = PASS_NODES; pass <= PASS_RESULTS; pass++) {
        if (pass == PASS_RESULTS)
            remove_ends(&graph);
        for (size_t i = 0; i < coverage->count; i++)
            visit(&graph, coverage->sources[i], pass, &results);
    }
    for (size_t i = 0; i < graph.count; i++) {
        free((void *)graph.nodes[i]->sides[0].items);
        free((void *)graph.nodes[i]->sides[1].items);
    }
    free((void *)graph.nodes);
    map_free_values(&graph.by_name);
    return results;
}
