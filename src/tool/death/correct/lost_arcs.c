#include "tool/death/correct/lost_arcs.h"

#include "base/arena.h"

#include <string.h>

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

const bool *flow_fill_lost_arcs(struct flow_graph *graph, struct corrected_flow *corrected)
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
        for (size_t i = 0; i < graph->line_count; i++)
            is_open[i] |= (flow_corrected_count(graph, corrected, &graph->lines[i]) > 0) !=
                          (flow_corrected_count(graph, &other, &graph->lines[i]) > 0);
    }
    return is_open;
}
