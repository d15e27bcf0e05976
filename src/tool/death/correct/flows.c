#include "tool/death/correct/flows.h"

#include "base/arena.h"
#include "base/path.h"

enum {
    PASSES = 3,
    NEGATIVE_COST = 4, /* beside 1 for a call that never returned, and is on no stack */
    MOST_PLACED_SINGLY = 8
};

static uint64_t magnitude(int64_t count)
{
    return count < 0 ? 0 - (uint64_t)count : (uint64_t)count;
}

static uint64_t negative_sum(const struct flow_graph *graph, const int64_t *flow)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < graph->arc_count; i++)
        if (flow[i] < 0 && arc_is_real(&graph->graph.arcs[i]))
            sum += magnitude(flow[i]);
    return sum;
}

static uint64_t cost_of(const struct flow_graph *graph, const int64_t *flow)
{
    uint64_t cost = 0;
    for (size_t i = 0; i < graph->arc_count; i++) {
        if (graph->graph.arcs[i].flags & ARC_FAKE)
            cost += (flow[i] < 0 ? 2 : 1) * magnitude(flow[i]);
        else if (flow[i] < 0)
            cost += NEGATIVE_COST * magnitude(flow[i]);
    }
    return cost;
}

static struct source_line_places candidates_for(const struct flow_graph *graph,
                                                const struct unfinished_call *call)
{
    if (call->block_line && call->block_line <= graph->places.count) {
        const struct block_line **only =
            (const struct block_line **)arena_allocate(1, sizeof(void *));
        *only = &graph->places.items[call->block_line - 1];
        return (struct source_line_places){.places = only, .count = 1};
    }
    const struct source_line_places *line = flow_graph_line(graph, call->name, call->line);
    return line ? *line : (struct source_line_places){0};
}

/* Of equally good blocks, a call takes one that ends in a call, and running code one that does not.
 */
static void choose_block(struct flow_graph *graph, struct placed_call *placed, int64_t *flow)
{
    struct source_line_places candidates = candidates_for(graph, placed->call);
    uint64_t least = UINT64_MAX;
    if (placed->place)
        flow_add(graph, flow, placed->effect, -placed->count);
    for (size_t i = 0; i < candidates.count; i++) {
        const struct block_line *place = candidates.places[i];
        const int64_t *effect = flow_graph_unfinished(graph, place->block);
        if (!effect)
            continue;
        flow_add(graph, flow, effect, placed->count);
        uint64_t cost = 2 * cost_of(graph, flow) +
                        (flow_graph_ends_in_call(graph, place->block) == placed->call->is_running);
        flow_add(graph, flow, effect, -placed->count);
        if (cost < least) {
            placed->place = place;
            placed->effect = effect;
            least = cost;
        }
    }
    if (placed->place)
        flow_add(graph, flow, placed->effect, placed->count);
}

static bool is_same_function(struct function_id id, const struct noted_function *function)
{
    return id.identity == function->identity && id.checksum == function->checksums[0];
}

/* The calls of one row may have been in different blocks, as in a macro. */
static void list_calls(struct corrected_flow *corrected, const struct noted_function *function,
                       const struct group *group)
{
    for (const struct unfinished_call *call = group->calls; call < group->calls + group->call_count;
         call++) {
        if (!is_same_function(call->function, function) || call->count == INT64_MIN)
            continue;
        int64_t parts =
            magnitude(call->count) <= MOST_PLACED_SINGLY ? (int64_t)magnitude(call->count) : 1;
        for (int64_t part = 0; part < parts; part++)
            *ARENA_PUSH(corrected->calls, corrected->count) =
                (struct placed_call){.call = call, .count = call->count / parts};
    }
}

/* Returns whether there were any. */
static bool undo_repairs(uint64_t *counters, size_t count, const struct noted_function *function,
                         const struct group *group)
{
    bool has_any = false;
    for (const struct counter_repair *repair = group->repairs;
         repair < group->repairs + group->repair_count; repair++) {
        if (is_same_function(repair->function, function) && repair->counter < count) {
            counters[repair->counter] -= (uint64_t)repair->amount;
            has_any = true;
        }
    }
    return has_any;
}

static bool place_calls(struct flow_graph *graph, struct corrected_flow *corrected)
{
    size_t count = corrected->count;
    for (size_t i = 0; i < (count > 1 ? PASSES : 1) * count; i++)
        choose_block(graph, &corrected->calls[i % count], corrected->flow);
    for (size_t i = 0; i < count; i++)
        if (!corrected->calls[i].place)
            return false;
    return true;
}

/* Places that would add negative counts are wrong, and the stored counters are kept then. */
struct corrected_flow flow_correct(struct flow_graph *graph, const struct noted_function *function,
                                   struct corrections *corrections)
{
    uint64_t *counters = flow_graph_counters(graph, &function->arcs);
    struct corrected_flow stored = {.flow = counters ? flow_graph_solve(graph, counters) : NULL};
    struct corrected_flow corrected = {0};
    if (!stored.flow)
        return stored;
    list_calls(&corrected, function, &corrections->sum);
    if (!undo_repairs(counters, graph->counter_count, function, &corrections->sum) &&
        !corrected.count)
        return stored;
    corrected.flow = flow_graph_solve(graph, counters);
    bool is_placed = place_calls(graph, &corrected);
    uint64_t negatives = negative_sum(graph, corrected.flow);
    for (size_t i = 0; i < corrected.count && (!is_placed || negatives); i++)
        corrections_give_up(corrections, corrected.calls[i].count);
    return is_placed && negatives <= negative_sum(graph, stored.flow) ? corrected : stored;
}

int64_t flow_corrected_count(const struct flow_graph *graph, const struct corrected_flow *corrected,
                             const struct source_line_places *line)
{
    uint64_t count = (uint64_t)flow_graph_count(graph, line, corrected->flow);
    for (size_t i = 0; i < corrected->count; i++)
        if (flow_graph_skips(graph, line, corrected->calls[i].place))
            count -= (uint64_t)corrected->calls[i].count;
    return (int64_t)count;
}

int64_t flow_adjust(struct corrections *corrections, struct adjustment which, int64_t count)
{
    for (size_t i = 0; i < corrections->sum.adjustment_count; i++) {
        struct adjustment *adjustment = &corrections->sum.adjustments[i];
        int64_t sum = (int64_t)((uint64_t)count + (uint64_t)adjustment->amount);
        if (adjustment->line == which.line && adjustment->branch == which.branch &&
            adjustment->branch_count == which.branch_count && sum >= 0 &&
            (which.function ? text_equal(adjustment->function, which.function)
                            : text_equal(adjustment->file, path_tidy(which.file)))) {
            adjustment->amount = 0;
            return sum;
        }
    }
    return count;
}
