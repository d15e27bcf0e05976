#include "tool/death/correct/lost_arcs.h"

#include "base/arena.h"

#include <string.h>

enum {
    PASSES = 3
};

struct bounds {
    int64_t least, most;
};

/* The flows that leave no arc below 0. `most` is at least 1 more than `least` if nothing bounds it.
 */
static struct bounds bounds_of(struct flow_graph *graph, const int64_t *flow, uint32_t block)
{
    int64_t *effect = arena_allocate(graph->arc_count, sizeof *effect);
    struct bounds bounds = {0, INT64_MAX};
    flow_graph_add_lost_arc(graph, effect, block, 1);
    for (size_t i = 0; i < graph->arc_count; i++) {
        if (effect[i] > 0 && flow[i] < -bounds.least && flow[i] > INT64_MIN)
            bounds.least = -flow[i];
        if (effect[i] < 0 && flow[i] < bounds.most)
            bounds.most = flow[i];
    }
    if (bounds.most == INT64_MAX && bounds.least < INT64_MAX)
        bounds.most = bounds.least + 1;
    return bounds;
}

/* Flags the lines that have run by one of two flows, and not by the other. */
static void mark_differences(const struct flow_graph *graph, const struct corrected_flow *one,
                             const struct corrected_flow *other, bool *is_open)
{
    for (size_t i = 0; i < graph->line_count; i++)
        is_open[i] |= (flow_corrected_count(graph, one, &graph->lines[i]) > 0) !=
                      (flow_corrected_count(graph, other, &graph->lines[i]) > 0);
}

/* For each of the graph's lines, the flow from there into landing pads. */
static int64_t *flows_to_pads(const struct flow_graph *graph, const bool *is_pad,
                              const int64_t *flow)
{
    uint64_t *sums = arena_allocate(graph->line_count, sizeof *sums);
    for (size_t i = 0; i < graph->line_count; i++) {
        for (size_t at = 0; at < graph->lines[i].count; at++) {
            const struct block_line *place = graph->lines[i].places[at];
            for (uint32_t out = graph->first_out[place->block]; out && place->is_last;
                 out = graph->next_out[out - 1])
                if (is_pad[graph->graph.arcs[out - 1].to])
                    sums[i] += (uint64_t)flow[out - 1];
        }
    }
    return (int64_t *)sums;
}

static void add_landings(uint64_t *landings, const struct flow_graph *graph,
                         struct unfinished_calls calls)
{
    for (size_t i = 0; i < calls.count; i++) {
        const struct source_line_places *line =
            flow_graph_line(graph, calls.items[i].name, calls.items[i].line);
        if (line)
            landings[line - graph->lines] += (uint64_t)calls.items[i].count;
    }
}

static int compare_amounts(const void *left, const void *right)
{
    ORDER_BY(*(const int64_t *)left, *(const int64_t *)right);
    return 0;
}

/* Each line whose flow into landing pads depends on the arc asks for some more passes by it, and
 * the median of those fits best. */
static void fit_landings(struct flow_graph *graph, int64_t *flow, uint32_t block,
                         const bool *is_pad, const uint64_t *landings)
{
    struct arena_mark mark = arena_mark();
    int64_t *effect = arena_allocate(graph->arc_count, sizeof *effect);
    flow_graph_add_lost_arc(graph, effect, block, 1);
    const int64_t *changes = flows_to_pads(graph, is_pad, effect);
    const int64_t *present = flows_to_pads(graph, is_pad, flow);
    int64_t *amounts = arena_allocate(graph->line_count, sizeof *amounts);
    size_t count = 0;
    for (size_t i = 0; i < graph->line_count; i++)
        if (magnitude(changes[i]) == 1)
            amounts[count++] =
                (int64_t)((landings[i] - (uint64_t)present[i]) * (uint64_t)changes[i]);
    array_sort(amounts, count, sizeof *amounts, compare_amounts);
    int64_t amount = count ? amounts[(count - 1) / 2] : 0;
    if (amount > 0 && amount <= bounds_of(graph, flow, block).most)
        flow_graph_add_lost_arc(graph, flow, block, amount);
    arena_release(mark);
}

/* Of the flows that the counters allow, takes one in which exceptions land where the runtime saw
 * them. */
static void follow_landings(struct flow_graph *graph, const struct noted_function *function,
                            int64_t *flow, const struct left_calls *left)
{
    bool *is_pad = arena_allocate(graph->graph.block_count, sizeof *is_pad);
    uint64_t *landings = arena_allocate(graph->line_count, sizeof *landings);
    add_landings(landings, graph, left->landed);
    add_landings(landings, graph, left->unless_caught);
    for (uint32_t block = 0; block < graph->graph.block_count; block++)
        is_pad[block] = flow_graph_is_landing_pad(graph, function, block);
    for (int pass = 0; pass < PASSES; pass++)
        for (uint32_t block = 0; block < graph->graph.block_count; block++)
            if (flow_graph_lacks_arc_into(graph, block))
                fit_landings(graph, flow, block, is_pad, landings);
}

const bool *flow_fill_lost_arcs(struct flow_graph *graph, const struct noted_function *function,
                                struct corrected_flow *corrected, const struct left_calls *left)
{
    bool *is_open = arena_allocate(graph->line_count, sizeof *is_open);
    struct corrected_flow other = *corrected;
    other.flow = arena_allocate(graph->arc_count, sizeof *other.flow);
    for (uint32_t block = 0; block < graph->graph.block_count; block++)
        if (flow_graph_lacks_arc_into(graph, block))
            flow_graph_add_lost_arc(graph, corrected->flow, block,
                                    bounds_of(graph, corrected->flow, block).least);
    for (uint32_t block = 0; block < graph->graph.block_count; block++) {
        int64_t more = flow_graph_lacks_arc_into(graph, block)
                           ? bounds_of(graph, corrected->flow, block).most
                           : 0;
        if (more <= 0)
            continue;
        memcpy(other.flow, corrected->flow, graph->arc_count * sizeof *other.flow);
        flow_graph_add_lost_arc(graph, other.flow, block, more);
        mark_differences(graph, corrected, &other, is_open);
    }
    if (!left || !(left->landed.count + left->unless_caught.count))
        return is_open;
    memcpy(other.flow, corrected->flow, graph->arc_count * sizeof *other.flow);
    follow_landings(graph, function, corrected->flow, left);
    mark_differences(graph, corrected, &other, is_open);
    return is_open;
}
