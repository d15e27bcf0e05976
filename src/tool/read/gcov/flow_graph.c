#include "tool/read/gcov/flow_graph.h"

#include "base/arena.h"

#include <stdlib.h>
#include <string.h>

enum mark {
    UNMARKED,
    IN_LINE,
    VISITED
};

static int compare_lines(const void *left, const void *right)
{
    const struct source_line_places *one = left;
    const struct source_line_places *other = right;
    ORDER_BY(one->line, other->line);
    return strcmp(one->file, other->file);
}

static int compare_places(const void *left, const void *right)
{
    const struct block_line *one = *(const struct block_line *const *)left;
    const struct block_line *other = *(const struct block_line *const *)right;
    ORDER_BY(one->line, other->line);
    int order = strcmp(one->file, other->file);
    if (order)
        return order;
    ORDER_BY(one->block, other->block);
    return order_of((uintptr_t)one, (uintptr_t)other);
}

static bool group_places(struct flow_graph *graph)
{
    size_t count = graph->places.count;
    const struct block_line **sorted =
        (const struct block_line **)arena_allocate(count, sizeof(void *));
    for (size_t i = 0; i < count; i++) {
        sorted[i] = &graph->places.items[i];
        if (sorted[i]->block >= graph->graph.block_count)
            return false;
    }
    array_sort((void *)sorted, count, sizeof(void *), compare_places);
    graph->lines = arena_allocate(count, sizeof *graph->lines);
    for (size_t i = 0; i < count; i++) {
        struct source_line_places line = {sorted[i]->file, sorted[i]->line, sorted + i, 0};
        if (!i || compare_lines(&line, &graph->lines[graph->line_count - 1]) != 0)
            graph->lines[graph->line_count++] = line;
        graph->lines[graph->line_count - 1].count++;
    }
    return true;
}

bool flow_graph_read(struct flow_graph *graph, const struct noted_function *function)
{
    struct gcov_reader body = function->body;
    size_t size = (size_t)(body.end - body.at);
    *graph = (struct flow_graph){.by_clang = gcov_is_clang(body.header.version),
                                 .places = notes_lines(function)};
    pcc_flow_start(&graph->graph, arena_allocate(pcc_flow_scratch_size(size), 1), size);
    if (!pcc_flow_read_graph(&graph->graph, &body))
        return false;
    size_t blocks = graph->graph.block_count;
    size_t arcs = graph->arc_count = graph->graph.arc_count;
    graph->first_in = arena_allocate(2 * (blocks + arcs), sizeof(uint32_t));
    graph->first_out = graph->first_in + blocks;
    graph->next_in = graph->first_out + blocks;
    graph->next_out = graph->next_in + arcs;
    graph->marks = arena_allocate(blocks, 1);
    graph->left = arena_allocate(arcs, sizeof *graph->left);
    for (uint32_t i = (uint32_t)arcs; i-- > 0;) {
        const struct arc *arc = &graph->graph.arcs[i];
        graph->counter_count += !(arc->flags & ARC_DERIVED);
        graph->next_in[i] = graph->first_in[arc->to];
        graph->next_out[i] = graph->first_out[arc->from];
        graph->first_in[arc->to] = graph->first_out[arc->from] = i + 1;
    }
    for (uint32_t block = 0; block < blocks; block++)
        graph->lacks_arcs |= flow_graph_lacks_arc_into(graph, block);
    return group_places(graph);
}

uint64_t *flow_graph_counters(const struct flow_graph *graph, const struct gcov_record *arcs)
{
    if (arcs->tag && arcs->size / 8 != graph->counter_count)
        return NULL;
    uint64_t *counters = arena_allocate(graph->counter_count, sizeof *counters);
    for (size_t i = 0; i < graph->counter_count; i++)
        counters[i] = gcov_counter(arcs, i);
    return counters;
}

/* For each arc that the graph has now, of which the flow has only the function's own. */
static int64_t *solve(struct flow_graph *graph, const uint64_t *counters, size_t count)
{
    unsigned char *words = arena_allocate(count, 8);
    for (size_t i = 0; i < count; i++) {
        gcov_set_word(words + 8 * i, (uint32_t)counters[i]);
        gcov_set_word(words + 8 * i + 4, (uint32_t)(counters[i] >> 32));
    }
    if (!pcc_flow_solve(&graph->graph, &(struct gcov_record){0, 8 * count, words}))
        return NULL;
    int64_t *flow = arena_allocate(graph->arc_count, sizeof *flow);
    for (size_t i = 0; i < graph->arc_count; i++)
        flow[i] = (int64_t)graph->graph.arcs[i].count;
    return flow;
}

int64_t *flow_graph_solve(struct flow_graph *graph, const uint64_t *counters)
{
    return solve(graph, counters, graph->counter_count);
}

bool flow_graph_remove_negatives(struct flow_graph *graph, int64_t *flow)
{
    bool has_any = flow_graph_negatives(graph, flow) != 0;
    for (size_t i = 0; i < graph->arc_count; i++)
        graph->graph.arcs[i].count = (uint64_t)flow[i];
    pcc_flow_remove_negatives(&graph->graph);
    for (size_t i = 0; i < graph->arc_count; i++)
        flow[i] = (int64_t)graph->graph.arcs[i].count;
    return has_any;
}

/* The graph gets one more arc, with one more counter. `taken` is an arc whose counter has counted
 * that flow in error, or SIZE_MAX. */
static bool add_flow(struct flow_graph *graph, int64_t *flow, struct arc arc, size_t taken,
                     int64_t amount)
{
    struct arena_mark mark = arena_mark();
    uint64_t *counters = arena_allocate(graph->counter_count + 1, sizeof *counters);
    counters[graph->counter_count] = 1;
    if (taken != SIZE_MAX) {
        size_t counter = 0;
        for (size_t i = 0; i < taken; i++)
            counter += !(graph->graph.arcs[i].flags & ARC_DERIVED);
        counters[counter] = UINT64_MAX;
    }
    const int64_t *effect = pcc_flow_add_arc(&graph->graph, arc.from, arc.to, ARC_FAKE)
                                ? solve(graph, counters, graph->counter_count + 1)
                                : NULL;
    graph->graph.arc_count = graph->arc_count;
    bool is_solved = effect != NULL;
    for (size_t i = 0; is_solved && i < graph->arc_count; i++)
        flow[i] = (int64_t)((uint64_t)flow[i] + (uint64_t)effect[i] * (uint64_t)amount);
    arena_release(mark);
    return is_solved;
}

/* clang counts a block's only way out as the block starts, unless the block ends in an exec. */
bool flow_graph_add_exits(struct flow_graph *graph, int64_t *flow, uint32_t block, int64_t calls)
{
    uint32_t out = graph->first_out[block];
    bool is_counted_early = graph->by_clang && out && !graph->next_out[out - 1] &&
                            !(graph->graph.arcs[out - 1].flags & ARC_DERIVED) &&
                            !(graph->ends_in_exec && graph->ends_in_exec[block]);
    return add_flow(graph, flow, (struct arc){.from = block, .to = EXIT_BLOCK},
                    is_counted_early ? out - 1 : SIZE_MAX, calls);
}

bool flow_graph_lacks_arc_into(const struct flow_graph *graph, uint32_t block)
{
    if (!graph->by_clang || block <= EXIT_BLOCK || graph->first_in[block])
        return false;
    uint32_t out = graph->first_out[block];
    return out && !graph->next_out[out - 1] && graph->graph.arcs[out - 1].flags & ARC_DERIVED &&
           graph->graph.arcs[out - 1].to != EXIT_BLOCK;
}

/* Such a block follows the one that leads to it. */
bool flow_graph_add_lost_arc(struct flow_graph *graph, int64_t *flow, uint32_t block,
                             int64_t amount)
{
    uint32_t from = block - 1;
    while (flow_graph_lacks_arc_into(graph, from))
        from--;
    return add_flow(graph, flow, (struct arc){.from = from, .to = block}, SIZE_MAX, amount);
}

uint64_t flow_graph_negatives(const struct flow_graph *graph, const int64_t *flow)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < graph->arc_count; i++)
        if (flow[i] < 0 && arc_is_real(&graph->graph.arcs[i]))
            sum -= (uint64_t)flow[i];
    return sum;
}

const struct source_line_places *flow_graph_line(const struct flow_graph *graph, const char *file,
                                                 uint32_t line)
{
    struct source_line_places wanted = {file, line, NULL, 0};
    return bsearch(&wanted, graph->lines, graph->line_count, sizeof wanted, compare_lines);
}

/* gcov gives a block to its last line, and llvm-cov to each. gcov leaves out the entry, and the
 * block with the highest number, which was once the exit. */
static bool is_own(const struct flow_graph *graph, const struct block_line *place)
{
    return graph->by_clang || (place->is_last && place->block != ENTRY_BLOCK &&
                               place->block + 1 != graph->graph.block_count);
}

bool flow_graph_owns_blocks(const struct flow_graph *graph, const struct source_line_places *line)
{
    for (size_t i = 0; i < line->count; i++)
        if (is_own(graph, line->places[i]))
            return true;
    return false;
}

/* Marks the line's own blocks, and returns whether it has any. */
static bool mark_own(const struct flow_graph *graph, const struct source_line_places *line,
                     enum mark mark)
{
    bool has_own = false;
    for (size_t i = 0; i < line->count; i++) {
        if (is_own(graph, line->places[i])) {
            graph->marks[line->places[i]->block] = (unsigned char)mark;
            has_own = true;
        }
    }
    return has_own;
}

/* Takes one loop off the flow that leads from `block` back to `start` within the line. */
static int64_t take_loop(const struct flow_graph *graph, uint32_t start, uint32_t block,
                         int64_t most)
{
    graph->marks[block] = VISITED;
    for (uint32_t out = graph->first_out[block]; out; out = graph->next_out[out - 1]) {
        uint32_t to = graph->graph.arcs[out - 1].to;
        int64_t *left = &graph->left[out - 1];
        if (*left <= 0 || (graph->marks[to] != IN_LINE && to != start))
            continue;
        int64_t room = *left < most ? *left : most;
        int64_t taken = to == start ? room : take_loop(graph, start, to, room);
        *left -= taken;
        if (taken)
            return taken;
    }
    return 0;
}

/* gcov takes a block as often as the line is listed in it, and llvm-cov once. */
static bool is_repeated(const struct flow_graph *graph, const struct source_line_places *line,
                        size_t index)
{
    return graph->by_clang && index && line->places[index]->block == line->places[index - 1]->block;
}

/* As gcov has it: how often the line's own blocks are entered from outside, and how often a loop
 * within them goes round. A line that has no block of its own counts all those that it is in. */
int64_t flow_graph_count(const struct flow_graph *graph, const struct source_line_places *line,
                         const int64_t *flow)
{
    bool has_own = mark_own(graph, line, IN_LINE);
    bool may_loop = false;
    uint64_t count = 0;
    for (size_t i = 0; i < line->count; i++) {
        uint32_t block = line->places[i]->block;
        if (is_repeated(graph, line, i) || (has_own && !is_own(graph, line->places[i])))
            continue;
        for (uint32_t in = graph->first_in[block]; in; in = graph->next_in[in - 1]) {
            uint32_t from = graph->graph.arcs[in - 1].from;
            count += graph->marks[from] ? 0 : (uint64_t)flow[in - 1];
            may_loop |= graph->marks[from] && from >= block;
        }
        for (uint32_t out = graph->first_out[block]; out; out = graph->next_out[out - 1])
            graph->left[out - 1] = flow[out - 1];
    }
    for (size_t i = 0; may_loop && i < line->count; i++) {
        uint32_t block = line->places[i]->block;
        for (int64_t taken = is_own(graph, line->places[i]); taken > 0; count += (uint64_t)taken) {
            mark_own(graph, line, IN_LINE);
            taken = take_loop(graph, block, block, INT64_MAX);
        }
    }
    mark_own(graph, line, UNMARKED);
    return (int64_t)count;
}

/* A block counts for all its lines, also for those after the place. */
bool flow_graph_skips(const struct flow_graph *graph, const struct source_line_places *line,
                      const struct block_line *place)
{
    bool is_later = false;
    for (size_t i = 0; i < line->count; i++) {
        if (line->places[i]->block == place->block && line->places[i] <= place)
            return false;
        is_later |= line->places[i]->block == place->block;
    }
    bool is_entered = !mark_own(graph, line, IN_LINE);
    for (uint32_t in = graph->first_in[place->block]; in && graph->marks[place->block];
         in = graph->next_in[in - 1])
        is_entered |= !graph->marks[graph->graph.arcs[in - 1].from];
    mark_own(graph, line, UNMARKED);
    return is_later && is_entered;
}

static int compare_numbers(const void *left, const void *right)
{
    return order_of(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* They are the real arcs out of each block that ends in the line and has several. gcov sorts those
 * by their targets. */
const uint32_t *flow_graph_branches(const struct flow_graph *graph,
                                    const struct source_line_places *line, size_t *count)
{
    uint64_t *keys = NULL;
    size_t key_count = 0;
    uint32_t *branches = NULL;
    uint32_t previous = UINT32_MAX;
    *count = 0;
    for (size_t i = 0; i < line->count; i++) {
        uint32_t block = line->places[i]->block;
        if (!line->places[i]->is_last || !is_own(graph, line->places[i]) ||
            (graph->by_clang && block == previous))
            continue;
        previous = block;
        size_t first = key_count;
        for (uint32_t out = graph->first_out[block]; out; out = graph->next_out[out - 1])
            if (arc_is_real(&graph->graph.arcs[out - 1]))
                *ARENA_PUSH(keys, key_count) =
                    (uint64_t)(graph->by_clang ? 0 : graph->graph.arcs[out - 1].to) << 32 |
                    (out - 1);
        if (key_count - first < 2)
            continue;
        array_sort(keys + first, key_count - first, sizeof *keys, compare_numbers);
        for (size_t key = first; key < key_count; key++)
            *ARENA_PUSH(branches, *count) = (uint32_t)keys[key];
    }
    return branches;
}

bool flow_graph_ends_in_call(const struct flow_graph *graph, uint32_t block)
{
    for (uint32_t out = graph->first_out[block]; out; out = graph->next_out[out - 1])
        if (graph->graph.arcs[out - 1].flags & ARC_FAKE)
            return true;
    return false;
}

/* A call returns by the arc that falls through. */
bool flow_graph_is_throw(const struct flow_graph *graph, uint32_t arc)
{
    const struct arc *arcs = graph->graph.arcs;
    return !(arcs[arc].flags & ARC_FALLS_THROUGH) && flow_graph_ends_in_call(graph, arcs[arc].from);
}

bool flow_graph_has_two_ways(const struct flow_graph *graph, uint32_t block)
{
    int ways = 0;
    for (uint32_t out = graph->first_out[block]; out && ways <= 2; out = graph->next_out[out - 1])
        ways++;
    for (uint32_t next = block + 1;
         ways <= 2 && next < graph->graph.block_count && flow_graph_lacks_arc_into(graph, next);
         next++)
        ways++;
    return ways == 2;
}

/* A .gcno does not mark landing pads. clang starts them on the function's last line, each block
 * that leads to one may also return from its call, and none returns from the function. */
bool flow_graph_is_landing_pad(const struct flow_graph *graph,
                               const struct noted_function *function, uint32_t block)
{
    uint32_t out = graph->first_out[block];
    if (!out || graph->graph.arcs[out - 1].to == EXIT_BLOCK)
        return false;
    for (uint32_t in = graph->first_in[block]; in; in = graph->next_in[in - 1])
        if (!flow_graph_has_two_ways(graph, graph->graph.arcs[in - 1].from))
            return false;
    const struct source_line_places *last =
        flow_graph_line(graph, function->file, function->last_line);
    for (size_t i = 0; last && i < last->count; i++)
        if (last->places[i]->block == block)
            return last->places[i] == graph->places.items || last->places[i][-1].block != block;
    return false;
}
