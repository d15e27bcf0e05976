#include "tool/death/correct/left_flows.h"

#include "base/arena.h"

#include <string.h>

static bool may_be_caught(const struct flow_graph *graph, const struct noted_function *function,
                          const struct unfinished_call *call)
{
    const struct source_line_places *line = flow_graph_line(graph, call->name, call->line);
    for (size_t i = 0; line && i < line->count; i++)
        for (uint32_t out = graph->first_out[line->places[i]->block]; out;
             out = graph->next_out[out - 1])
            if (flow_graph_is_landing_pad(graph, function, graph->graph.arcs[out - 1].to))
                return true;
    return false;
}

static bool has_branch(const struct flow_graph *graph, const struct unfinished_call *call)
{
    const struct source_line_places *line = flow_graph_line(graph, call->name, call->line);
    for (size_t i = 0; line && i < line->count; i++)
        if (flow_graph_has_two_ways(graph, line->places[i]->block))
            return true;
    return false;
}

/* Adds to the doubts what would be lower with the call in another block. */
static void try_other_block(struct flow_graph *graph, struct corrected_flow *corrected,
                            struct placed_call *call, const struct block_line *other,
                            uint64_t *lower)
{
    struct corrected_flow trial = *corrected;
    const struct block_line *chosen = call->place;
    trial.flow = memcpy(arena_allocate(graph->arc_count, sizeof *trial.flow), corrected->flow,
                        graph->arc_count * sizeof *trial.flow);
    if (!flow_graph_add_exits(graph, trial.flow, chosen->block, -call->count) ||
        !flow_graph_add_exits(graph, trial.flow, other->block, call->count) ||
        flow_graph_negatives(graph, trial.flow) > flow_graph_negatives(graph, corrected->flow))
        return;
    for (size_t i = 0; i < graph->line_count; i++) {
        int64_t count = flow_corrected_count(graph, corrected, &graph->lines[i]);
        call->place = other;
        int64_t other_count = flow_corrected_count(graph, &trial, &graph->lines[i]);
        call->place = chosen;
        if (other_count < count && (uint64_t)count - (uint64_t)other_count > lower[i])
            lower[i] = (uint64_t)count - (uint64_t)other_count;
    }
}

/* A line may have several blocks that fit the counters equally well. */
static void find_doubts(struct flow_graph *graph, struct corrected_flow *corrected, size_t first)
{
    corrected->doubts = arena_allocate(graph->line_count, sizeof *corrected->doubts);
    for (struct placed_call *call = corrected->calls + first;
         call < corrected->calls + corrected->count; call++) {
        struct arena_mark mark = arena_mark();
        uint64_t *lower = arena_allocate(graph->line_count, sizeof *lower);
        const struct source_line_places *line =
            flow_graph_line(graph, call->place->file, call->place->line);
        for (size_t i = 0; i < line->count; i++)
            if (line->places[i]->block != call->place->block)
                try_other_block(graph, corrected, call, line->places[i], lower);
        for (size_t i = 0; i < graph->line_count; i++)
            corrected->doubts[i] += lower[i];
        arena_release(mark);
    }
}

static void add_placed(struct corrected_flow *corrected, size_t first, struct placed_call call)
{
    for (size_t i = first; i < corrected->count; i++) {
        if (corrected->calls[i].place == call.place) {
            corrected->calls[i].count += call.count;
            return;
        }
    }
    *ARENA_PUSH(corrected->calls, corrected->count) = call;
}

/* clang ends a block after each exec. */
static void mark_exec(struct flow_graph *graph, const struct unfinished_call *call)
{
    const struct source_line_places *line = flow_graph_line(graph, call->name, call->line);
    if (!graph->ends_in_exec)
        graph->ends_in_exec = arena_allocate(graph->graph.block_count, sizeof(bool));
    for (size_t i = 0; line && i < line->count; i++) {
        uint32_t block = line->places[i]->block;
        uint32_t out = graph->first_out[block];
        if (line->places[i]->is_last && out && !graph->next_out[out - 1] &&
            graph->graph.arcs[out - 1].to == block + 1) {
            graph->ends_in_exec[block] = true;
            return;
        }
    }
}

void flow_add_left_calls(struct flow_graph *graph, const struct noted_function *function,
                         struct corrected_flow *corrected, const struct left_calls *left)
{
    struct unfinished_calls calls = left->certain;
    corrected->given_up += left->lost;
    for (size_t i = 0; i < calls.count; i++)
        if (text_equal(calls.items[i].symbol, EXEC_SYMBOL))
            mark_exec(graph, &calls.items[i]);
    for (size_t i = 0; i < left->unless_caught.count; i++)
        if (!may_be_caught(graph, function, &left->unless_caught.items[i]))
            *ARENA_PUSH(calls.items, calls.count) = left->unless_caught.items[i];
    for (size_t i = 0; i < left->landed.count; i++)
        if (!has_branch(graph, &left->landed.items[i]))
            *ARENA_PUSH(calls.items, calls.count) = left->landed.items[i];
    if (!calls.count)
        return;
    int64_t *flow = memcpy(arena_allocate(graph->arc_count, sizeof *flow), corrected->flow,
                           graph->arc_count * sizeof *flow);
    struct unfinished_calls placed = placement_find(graph, flow, calls);
    for (size_t i = 0; i < calls.count && !placed.count; i++)
        corrected->given_up += magnitude(calls.items[i].count);
    if (!placed.count)
        return;
    size_t first = corrected->count;
    corrected->flow = flow;
    for (size_t i = 0; i < placed.count; i++)
        add_placed(corrected, first,
                   (struct placed_call){placed.items[i].count,
                                        &graph->places.items[placed.items[i].block_line - 1]});
    find_doubts(graph, corrected, first);
}
