#include "tool/death/record/placement.h"

#include "base/arena.h"
#include "base/path.h"

#include <string.h>

enum {
    PASSES = 3,
    NEGATIVE_COST = 4, /* beside 1 for a call that never returned, and is on no stack */
    MOST_PLACED_SINGLY = 8
};

static uint64_t cost_of(const struct flow_graph *graph, const int64_t *flow)
{
    uint64_t cost = NEGATIVE_COST * flow_graph_negatives(graph, flow);
    for (size_t i = 0; i < graph->arc_count; i++)
        if (graph->graph.arcs[i].flags & ARC_FAKE)
            cost += (flow[i] < 0 ? 2 : 1) * magnitude(flow[i]);
    return cost;
}

static uint32_t block_of(const struct flow_graph *graph, const struct unfinished_call *call)
{
    return graph->places.items[call->block_line - 1].block;
}

/* Of equally good blocks, a call takes one that ends in a call, and running code another. clang
 * marks only the calls that cannot return, by an arc to the exit. */
static bool is_likely(const struct flow_graph *graph, uint32_t block,
                      const struct unfinished_call *call)
{
    uint32_t out = graph->first_out[block];
    if (!graph->by_clang)
        return flow_graph_ends_in_call(graph, block) != call->is_running;
    return (out && graph->graph.arcs[out - 1].to == EXIT_BLOCK) ==
           (!call->is_running && call->count > 0);
}

static void choose_block(struct flow_graph *graph, struct unfinished_call *call, int64_t *flow,
                         int64_t *trial)
{
    const struct source_line_places *line = flow_graph_line(graph, call->name, call->line);
    uint64_t least = UINT64_MAX;
    if (call->block_line)
        flow_graph_add_exits(graph, flow, block_of(graph, call), -call->count);
    for (size_t i = 0; line && i < line->count; i++) {
        uint32_t block = line->places[i]->block;
        memcpy(trial, flow, graph->arc_count * sizeof *flow);
        if (!flow_graph_add_exits(graph, trial, block, call->count))
            continue;
        uint64_t cost = 2 * cost_of(graph, trial) + !is_likely(graph, block, call);
        if (cost < least) {
            call->block_line = (uint32_t)(line->places[i] - graph->places.items) + 1;
            least = cost;
        }
    }
    if (call->block_line)
        flow_graph_add_exits(graph, flow, block_of(graph, call), call->count);
}

/* The calls at one place may have been in different blocks, as in a macro. */
static struct unfinished_calls split(struct unfinished_calls calls)
{
    struct unfinished_calls parts = {0};
    for (size_t i = 0; i < calls.count; i++) {
        struct unfinished_call part = calls.items[i];
        uint64_t count = magnitude(part.count) <= MOST_PLACED_SINGLY ? magnitude(part.count) : 1;
        if (count)
            part.count /= (int64_t)count;
        while (count--)
            *ARENA_PUSH(parts.items, parts.count) = part;
    }
    return parts;
}

/* gcc's graphs have an exit at each call that may not return, so the right places leave no negative
 * count. clang's have none, so a call that was left earlier leaves one. */
struct unfinished_calls placement_find(struct flow_graph *graph, int64_t *flow,
                                       struct unfinished_calls calls)
{
    uint64_t allowed = graph->by_clang ? flow_graph_negatives(graph, flow) : 0;
    int64_t *trial = arena_allocate(graph->arc_count, sizeof *trial);
    calls = split(calls);
    for (size_t i = 0; i < (calls.count > 1 ? PASSES : 1) * calls.count; i++)
        choose_block(graph, &calls.items[i % calls.count], flow, trial);
    bool fits = graph->lacks_arcs || flow_graph_negatives(graph, flow) <= allowed;
    for (size_t i = 0; i < calls.count; i++)
        fits &= calls.items[i].block_line != 0;
    return fits ? calls : (struct unfinished_calls){0};
}

bool placement_is_same_file(const char *noted, const char *name)
{
    return text_equal(path_base(noted), path_base(name));
}

uint64_t placement_fitness(const struct noted_function *function, const char *folder,
                           const struct position *position, const char *symbol)
{
    if (position->line < function->first_line || position->line > function->last_line ||
        !placement_is_same_file(function->file, position->name))
        return 0;
    bool is_named = text_equal(function->name, position->function) ||
                    (symbol && text_equal(function->name, text_field(symbol, "", ".")));
    uint16_t likeness =
        (uint16_t)path_shared_ending(path_tidy(path_join(folder, function->file)),
                                     path_tidy(path_join(position->folder, position->name)));
    return (uint64_t)is_named << 48 | (uint64_t)likeness << 32 | function->first_line;
}

const char *placement_file(const struct noted_function *function, const struct position *position)
{
    struct block_lines lines = notes_lines(function);
    for (size_t i = 0; i < lines.count; i++)
        if (lines.items[i].line == position->line &&
            placement_is_same_file(lines.items[i].file, position->name))
            return lines.items[i].file;
    return NULL;
}
