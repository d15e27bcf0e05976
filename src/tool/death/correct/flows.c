#include "tool/death/correct/flows.h"

#include "base/arena.h"
#include "base/path.h"

static bool is_same_function(struct function_id id, const struct noted_function *function)
{
    return id.identity == function->identity && id.checksum == function->checksums[0];
}

/* The place of a call that the function has no room for is NULL. */
static void list_calls(struct corrected_flow *corrected, const struct flow_graph *graph,
                       const struct noted_function *function, const struct group *group)
{
    for (const struct unfinished_call *call = group->calls; call < group->calls + group->call_count;
         call++) {
        size_t index = (size_t)call->block_line - 1;
        if (call->count && is_same_function(call->function, function))
            *ARENA_PUSH(corrected->calls, corrected->count) = (struct placed_call){
                call->count, index < graph->places.count ? &graph->places.items[index] : NULL};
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

/* Places that would add negative counts are wrong, and the stored counters are kept then. */
struct corrected_flow flow_correct(struct flow_graph *graph, const struct noted_function *function,
                                   struct corrections *corrections)
{
    uint64_t *counters = flow_graph_counters(graph, &function->arcs);
    struct corrected_flow stored = {.flow = counters ? flow_graph_solve(graph, counters) : NULL};
    struct corrected_flow corrected = {0};
    if (!stored.flow)
        return stored;
    list_calls(&corrected, graph, function, &corrections->sum);
    if (!undo_repairs(counters, graph->counter_count, function, &corrections->sum) &&
        !corrected.count)
        return stored;
    corrected.flow = flow_graph_solve(graph, counters);
    bool fits = true;
    for (size_t i = 0; fits && i < corrected.count; i++) {
        struct placed_call call = corrected.calls[i];
        fits = call.place &&
               flow_graph_add_exits(graph, corrected.flow, call.place->block, call.count);
    }
    if (fits && (graph->lacks_arcs || flow_graph_negatives(graph, corrected.flow) <=
                                          flow_graph_negatives(graph, stored.flow)))
        return corrected;
    for (size_t i = 0; i < corrected.count; i++) {
        corrections_give_up(corrections, corrected.calls[i].count);
        stored.given_up += magnitude(corrected.calls[i].count);
    }
    return stored;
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

bool flow_remove_negatives(struct flow_graph *graph, struct corrected_flow *corrected)
{
    if (!flow_graph_negatives(graph, corrected->flow))
        return false;
    int64_t *before = arena_allocate(graph->line_count, sizeof *before);
    if (!corrected->doubts)
        corrected->doubts = arena_allocate(graph->line_count, sizeof *corrected->doubts);
    for (size_t i = 0; i < graph->line_count; i++)
        before[i] = flow_corrected_count(graph, corrected, &graph->lines[i]);
    flow_graph_remove_negatives(graph, corrected->flow);
    for (size_t i = 0; i < graph->line_count; i++) {
        int64_t after = flow_corrected_count(graph, corrected, &graph->lines[i]);
        if (after > 0 && before[i] <= 0)
            corrected->doubts[i] += (uint64_t)after;
    }
    return true;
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
