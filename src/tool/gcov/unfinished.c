#include "tool/gcov/unfinished.h"

#include "base/arena.h"

enum {
    PASSES = 3,
    NEGATIVE_COST = 4 /* beside 1 for a call that never returned, and is on no stack */
};

static uint64_t cost_of(const struct flow_graph *graph, const int64_t *flow)
{
    uint64_t cost = 0;
    for (size_t i = 0; i < graph->arc_count; i++) {
        if (graph->graph.arcs[i].flags & ARC_FAKE)
            cost += flow[i] < 0 ? 2 * (0 - (uint64_t)flow[i]) : (uint64_t)flow[i];
        else if (flow[i] < 0)
            cost += NEGATIVE_COST * (0 - (uint64_t)flow[i]);
    }
    return cost;
}

static bool may_not_return(const struct flow_graph *graph, uint32_t block)
{
    for (uint32_t out = graph->first_out[block]; out; out = graph->next_out[out - 1])
        if (graph->graph.arcs[out - 1].flags & ARC_FAKE)
            return true;
    return false;
}

/* Of equally good blocks, a call takes one that ends in a call, and running code one that does not.
 */
static void choose(struct flow_graph *graph, struct halt *halt, int64_t *flow)
{
    const struct source_line_places *line = flow_graph_line(graph, halt->file, halt->line);
    uint64_t least = UINT64_MAX;
    if (halt->place)
        flow_add(graph, flow, halt->effect, -halt->count);
    for (size_t i = 0; line && i < line->count; i++) {
        const struct block_line *place = line->places[i];
        const int64_t *effect = flow_graph_halt(graph, place->block);
        if (!effect)
            continue;
        flow_add(graph, flow, effect, halt->count);
        uint64_t cost =
            2 * cost_of(graph, flow) + (may_not_return(graph, place->block) != halt->is_call);
        flow_add(graph, flow, effect, -halt->count);
        if (cost < least) {
            halt->place = place;
            halt->effect = effect;
            least = cost;
        }
    }
    if (halt->place)
        flow_add(graph, flow, halt->effect, halt->count);
}

const int64_t *halts_place(struct flow_graph *graph, struct halt *halts, size_t count,
                           struct run_counters counters)
{
    int64_t *truth = flow_graph_solve(graph, counters.values, counters.count);
    for (size_t i = 0; truth && i < (count > 1 ? PASSES : 1) * count; i++)
        choose(graph, &halts[i % count], truth);
    for (size_t i = 0; i < count; i++)
        if (!halts[i].place)
            return NULL;
    for (size_t i = 0; truth && i < graph->arc_count; i++)
        if (truth[i] < 0 && arc_is_real(&graph->graph.arcs[i]))
            return NULL;
    return truth;
}

/* What gcov will derive from the counters. */
static const int64_t *flow_as_shown(struct flow_graph *graph, struct run_counters counters)
{
    int64_t *flow = flow_graph_solve(graph, counters.values, counters.count);
    if (!counters.may_repair || !pcc_flow_remove_negatives(&graph->graph))
        return flow;
    for (size_t i = 0, counted = 0; i < graph->arc_count; i++) {
        flow[i] = (int64_t)graph->graph.arcs[i].count;
        if (!(graph->graph.arcs[i].flags & ARC_DERIVED))
            counters.values[counted++] = graph->graph.arcs[i].count;
    }
    return flow;
}

static void amend(struct amendments *amendments, struct amendment amendment)
{
    if (amendment.amount)
        *ARENA_PUSH(amendments->items, amendments->count) = amendment;
}

struct amendments halts_amend(struct flow_graph *graph, const struct halt *halts, size_t count,
                              const int64_t *truth, struct run_counters counters)
{
    struct amendments amendments = {0};
    const int64_t *shown = flow_as_shown(graph, counters);
    size_t calls = graph->arc_count - 1;
    amend(&amendments, (struct amendment){.amount = truth[calls] - shown[calls]});
    for (const struct source_line_places *line = graph->lines;
         line < graph->lines + graph->line_count; line++) {
        int64_t amount =
            flow_graph_count(graph, line, truth) - flow_graph_count(graph, line, shown);
        for (size_t i = 0; i < count; i++)
            amount -= flow_graph_skips(graph, line, halts[i].place) ? halts[i].count : 0;
        amend(&amendments, (struct amendment){line->file, line->line, 0, 0, amount});
        size_t branch_count;
        const uint32_t *branches = flow_graph_branches(graph, line, &branch_count);
        for (uint32_t i = 0; i < branch_count; i++)
            amend(&amendments, (struct amendment){line->file, line->line, i, (uint32_t)branch_count,
                                                  truth[branches[i]] - shown[branches[i]]});
    }
    return amendments;
}
