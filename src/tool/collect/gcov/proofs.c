#include "tool/collect/gcov/proofs.h"

#include "base/arena.h"

#define NO_BLOCK UINT32_MAX

static bool has_counted(const struct flow_graph *graph, const int64_t *flow, size_t arc)
{
    return flow[arc] > 0 && !(graph->graph.arcs[arc].flags & ARC_DERIVED);
}

static bool has_one_way_out(const struct flow_graph *graph, uint32_t block)
{
    return graph->first_out[block] && !graph->next_out[graph->first_out[block] - 1];
}

/* Blocks are numbered from 1 in the order in which a search in depth leaves them. */
struct dominators {
    uint32_t *numbers, *by_number;
    uint32_t count;
    uint32_t *nearest; /* the last other block on every way to each */
};

static void number_blocks(const struct flow_graph *graph, struct dominators *tree)
{
    size_t count = graph->graph.block_count;
    uint32_t *path = arena_allocate(count, sizeof *path);
    uint32_t *next = arena_allocate(count, sizeof *next);
    bool *is_seen = arena_allocate(count, sizeof *is_seen);
    is_seen[path[0] = ENTRY_BLOCK] = true;
    next[0] = graph->first_out[ENTRY_BLOCK];
    for (size_t depth = 1; depth;) {
        uint32_t out = next[depth - 1];
        if (!out) {
            tree->by_number[tree->numbers[path[depth - 1]] = ++tree->count] = path[depth - 1];
            depth--;
            continue;
        }
        uint32_t to = graph->graph.arcs[out - 1].to;
        next[depth - 1] = graph->next_out[out - 1];
        if (!is_seen[to]) {
            is_seen[path[depth] = to] = true;
            next[depth++] = graph->first_out[to];
        }
    }
}

static uint32_t common_dominator(const struct dominators *tree, uint32_t one, uint32_t other)
{
    while (one != other) {
        if (tree->numbers[one] < tree->numbers[other])
            one = tree->nearest[one];
        else
            other = tree->nearest[other];
    }
    return one;
}

static const uint32_t *nearest_dominators(const struct flow_graph *graph)
{
    size_t count = graph->graph.block_count;
    struct dominators tree = {arena_allocate(count, sizeof(uint32_t)),
                              arena_allocate(count + 1, sizeof(uint32_t)), 0,
                              arena_allocate(count, sizeof(uint32_t))};
    number_blocks(graph, &tree);
    for (size_t i = 0; i < count; i++)
        tree.nearest[i] = i == ENTRY_BLOCK ? ENTRY_BLOCK : NO_BLOCK;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t number = tree.count - 1; number; number--) {
            uint32_t block = tree.by_number[number];
            uint32_t nearest = NO_BLOCK;
            for (uint32_t in = graph->first_in[block]; in; in = graph->next_in[in - 1]) {
                uint32_t from = graph->graph.arcs[in - 1].from;
                if (tree.nearest[from] != NO_BLOCK)
                    nearest = nearest == NO_BLOCK ? from : common_dominator(&tree, from, nearest);
            }
            has_changed |= tree.nearest[block] != nearest;
            tree.nearest[block] = nearest;
        }
    }
    return tree.nearest;
}

static void prove_way_to(bool *is_proved, const uint32_t *dominators, uint32_t block)
{
    for (; block != NO_BLOCK && !is_proved[block]; block = dominators[block])
        is_proved[block] = true;
}

/* A block with one way out proves the next too. */
const bool *blocks_proved_by_counters(const struct flow_graph *graph, const int64_t *flow)
{
    const struct arc *arcs = graph->graph.arcs;
    const uint32_t *dominators = nearest_dominators(graph);
    bool *is_proved = arena_allocate(graph->graph.block_count, sizeof(bool));
    bool *is_followed = arena_allocate(graph->graph.block_count, sizeof(bool));
    for (size_t i = 0; i < graph->arc_count; i++) {
        if (!has_counted(graph, flow, i))
            continue;
        prove_way_to(is_proved, dominators, arcs[i].from);
        for (uint32_t block = arcs[i].to; !is_followed[block];) {
            is_followed[block] = true;
            prove_way_to(is_proved, dominators, block);
            if (has_one_way_out(graph, block))
                block = arcs[graph->first_out[block] - 1].to;
        }
    }
    return is_proved;
}

/* The counter of a block's only way out may stand at its start. */
const bool *blocks_proved_finished(const struct flow_graph *graph, const int64_t *flow)
{
    const uint32_t *dominators = nearest_dominators(graph);
    bool *is_proved = arena_allocate(graph->graph.block_count, sizeof(bool));
    for (size_t i = 0; i < graph->arc_count; i++) {
        uint32_t from = graph->graph.arcs[i].from;
        if (has_counted(graph, flow, i))
            prove_way_to(is_proved, dominators,
                         graph->by_clang && has_one_way_out(graph, from) ? dominators[from] : from);
    }
    return is_proved;
}
