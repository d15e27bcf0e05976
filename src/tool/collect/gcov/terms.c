#include "tool/collect/gcov/terms.h"

#include "base/arena.h"
#include "tool/source/expressions.h"

#define NO_BLOCK UINT32_MAX

enum {
    LONGEST_OPERAND = 200 /* in blocks */
};

struct naming {
    const struct flow_graph *graph;
    const struct source_lines *text;
    bool is_optimised;
    struct block_term *terms;
};

/* The arcs that are no exception's, in the order of the file. Only two are kept. */
struct ways {
    uint32_t arcs[2];
    size_t count;
};

static struct ways ways_of(const struct flow_graph *graph, uint32_t block)
{
    struct ways ways = {0};
    for (uint32_t out = graph->first_out[block]; out; out = graph->next_out[out - 1])
        if (arc_is_real(&graph->graph.arcs[out - 1]) && !flow_graph_is_throw(graph, out - 1) &&
            ways.count++ < 2)
            ways.arcs[ways.count - 1] = out - 1;
    return ways;
}

static uint32_t target_of(const struct flow_graph *graph, uint32_t block, int way)
{
    return graph->graph.arcs[ways_of(graph, block).arcs[way]].to;
}

static bool leads_to(const struct flow_graph *graph, uint32_t block, uint32_t goal)
{
    for (int steps = 0;
         block != goal && steps < LONGEST_OPERAND && ways_of(graph, block).count == 1; steps++)
        block = target_of(graph, block, 0);
    return block == goal;
}

/* Which of a block's two ways leads straight to the goal; -1 unless it is just one. */
static int way_to(const struct flow_graph *graph, uint32_t block, uint32_t goal)
{
    for (int is_direct = 1; is_direct >= 0; is_direct--) {
        bool leads[2];
        for (int way = 0; way < 2; way++)
            leads[way] = is_direct ? target_of(graph, block, way) == goal
                                   : leads_to(graph, target_of(graph, block, way), goal);
        if (leads[0] != leads[1])
            return leads[1];
    }
    return -1;
}

/* clang puts what a true condition leads to first. gcc lists that arc first, but may turn a choice
 * round, and anything once it optimises. */
static int true_way_by_order(const struct naming *naming, const struct written_decision *decision,
                             uint32_t block)
{
    const struct flow_graph *graph = naming->graph;
    if (graph->by_clang)
        return target_of(graph, block, 1) < target_of(graph, block, 0);
    return naming->is_optimised || decision->use == DECIDES_CHOICE ? -1 : 0;
}

/* Every condition but the last has a way to the next. The last shares an outcome with an earlier
 * one. */
static bool orient(const struct naming *naming, const struct written_decision *decision,
                   const uint32_t *blocks, int *true_ways)
{
    size_t count = decision->count;
    const struct flow_graph *graph = naming->graph;
    uint32_t outcomes[] = {NO_BLOCK, NO_BLOCK};
    for (size_t i = 0; i + 1 < count; i++) {
        const int *next = decision->conditions[i].next;
        int value = next[1] == (int)i + 1;
        int way = way_to(graph, blocks[i], blocks[i + 1]);
        uint32_t other = target_of(graph, blocks[i], !way);
        if (way < 0 || leads_to(graph, other, blocks[i + 1]))
            return false;
        true_ways[i] = value ? way : !way;
        if (next[!value] < 0)
            outcomes[next[!value] == OUTCOME_TRUE] = other;
        else if ((size_t)next[!value] < count && !leads_to(graph, other, blocks[next[!value]]))
            return false;
    }
    const int *next = decision->conditions[count - 1].next;
    int *last = &true_ways[count - 1];
    *last = decision->count == 1 ? true_way_by_order(naming, decision, *blocks) : -1;
    for (int outcome = 0; outcome < 2 && *last < 0; outcome++) {
        int way = outcomes[outcome] == NO_BLOCK
                      ? -1
                      : way_to(graph, blocks[count - 1], outcomes[outcome]);
        if (way >= 0)
            *last = (next[1] == OUTCOME_TRUE) == outcome ? way : !way;
    }
    return *last >= 0;
}

static void name_decision(const struct naming *naming, const struct written_decision *decision,
                          const uint32_t *blocks)
{
    int *true_ways = arena_allocate(decision->count, sizeof *true_ways);
    if (!decision->count || !orient(naming, decision, blocks, true_ways))
        return;
    for (uint32_t i = 0; i < decision->count; i++) {
        const struct written_condition *condition = &decision->conditions[i];
        naming->terms[blocks[i]] =
            (struct block_term){source_excerpt(naming->text, condition->start, condition->end),
                                condition->start,
                                ways_of(naming->graph, blocks[i]).arcs[true_ways[i]],
                                *blocks,
                                i,
                                (uint32_t)decision->count,
                                {condition->next[0], condition->next[1]},
                                true_ways[i] != 0};
    }
}

/* A block that forks, by the line that it ends in. */
struct fork {
    uint32_t line, block;
};

static int compare_forks(const void *left, const void *right)
{
    ORDER_BY(((const struct fork *)left)->line, ((const struct fork *)right)->line);
    return order_of(((const struct fork *)left)->block, ((const struct fork *)right)->block);
}

static int compare_blocks(const void *left, const void *right)
{
    return order_of(*(const uint32_t *)left, *(const uint32_t *)right);
}

/* Takes the decisions that share lines. Their blocks are in the order of the text only for `if`. */
static void name_group(const struct naming *naming, const struct written_decision *decisions,
                       size_t count, const struct fork *forks, size_t fork_count)
{
    uint32_t *blocks = arena_allocate(fork_count, sizeof *blocks);
    size_t wanted = 0;
    for (size_t i = 0; i < count; i++) {
        if (count > 1 && decisions[i].use != DECIDES_IF)
            return;
        wanted += decisions[i].count;
    }
    for (size_t i = 0; i < fork_count; i++) {
        if (ways_of(naming->graph, forks[i].block).count != 2)
            return;
        blocks[i] = forks[i].block;
    }
    array_sort(blocks, fork_count, sizeof *blocks, compare_blocks);
    /* g++ may keep the value of a whole decision, and then test that. */
    if (count == 1 && wanted > 1 && fork_count == wanted + 1 && !naming->graph->by_clang &&
        leads_to(naming->graph, target_of(naming->graph, blocks[wanted - 1], 0), blocks[wanted]) &&
        leads_to(naming->graph, target_of(naming->graph, blocks[wanted - 1], 1), blocks[wanted]))
        fork_count--;
    for (size_t i = 0; i < count && wanted == fork_count; blocks += decisions[i++].count)
        name_decision(naming, &decisions[i], blocks);
}

const struct block_term *terms_find(const struct flow_graph *graph,
                                    const struct noted_function *function,
                                    const struct source_lines *text, bool is_optimised)
{
    struct naming naming = {graph, text, is_optimised,
                            arena_allocate(graph->graph.block_count, sizeof *naming.terms)};
    struct fork *forks = NULL;
    size_t count = 0;
    for (const struct block_line *place = graph->places.items;
         place < graph->places.items + graph->places.count; place++)
        if (place->is_last && place->block < graph->graph.block_count &&
            text_equal(place->file, function->file) && ways_of(graph, place->block).count > 1)
            *ARENA_PUSH(forks, count) = (struct fork){place->line, place->block};
    array_sort(forks, count, sizeof *forks, compare_forks);
    struct written_decisions all =
        expressions_find_decisions(text, function->first_line, count ? function->last_line : 0);
    for (size_t first = 0, end = 0, fork = 0; first < all.count; first = end) {
        uint32_t last_line = all.items[first].last_line;
        for (; end < all.count && all.items[end].first_line <= last_line; end++)
            if (all.items[end].last_line > last_line)
                last_line = all.items[end].last_line;
        while (fork < count && forks[fork].line < all.items[first].first_line)
            fork++;
        size_t start = fork;
        while (fork < count && forks[fork].line <= last_line)
            fork++;
        name_group(&naming, all.items + first, end - first, forks + start, fork - start);
    }
    return naming.terms;
}
