/* The pass is put together from a cycle through the call and a cycle that enters each loop around
 * the call. Of each it takes the part that comes earlier in the text than the next. */
#include "tool/death/correct/rust_pass.h"

#include "base/arena.h"
#include "tool/death/correct/rust_await.h"
#include "tool/death/correct/rust_cycles.h"
#include "tool/death/correct/rust_loops.h"
#include "tool/source/brackets.h"
#include "tool/source/statements.h"

#include <string.h>

enum {
    MOST_WEIGHTS = 1 << 22,
    LONGEST_HEAD_LINES = 20
};

static const char *text_before(const struct source_lines *text, uint64_t place)
{
    return text_format(" %.*s", (int)COLUMN_OF(place) - 1, source_line_code(text, LINE_OF(place)));
}

/* The end of a `let` whose value has an `await`, if `start` is in its pattern; else 0. */
static uint64_t end_of_waiting_let(const struct source_lines *text, const char *before,
                                   uint64_t start)
{
    const char *head = strstr(before, " let ");
    if (!head || strchr(head, '=') || strstr(before, "if let ") || strstr(before, "while let "))
        return 0;
    uint64_t end = statement_end(text, PLACE_AT(LINE_OF(start), (uint32_t)(head - before) + 1));
    return rust_await_is_within(text, start, end) ? end - 1 : 0;
}

/* The pattern of a `for` is bound in the body, after the iterator that follows it in the text.
 * That of a `let` is bound after its value has come. */
static uint64_t order_of_region(const struct source_lines *text, uint64_t start)
{
    const char *before = text_before(text, start);
    const char *head = NULL;
    uint64_t end = end_of_waiting_let(text, before, start);
    if (end)
        return end;
    for (const char *at = before; (at = strstr(at, "for ")); at++)
        if (strchr(" \t{;", at[-1]))
            head = at;
    if (!head || strstr(head, " in ") || strchr(head, '{'))
        return start;
    for (uint32_t line = LINE_OF(start); line < LINE_OF(start) + LONGEST_HEAD_LINES; line++) {
        const char *whole = source_line_code(text, line);
        const char *brace = strchr(whole + (line == LINE_OF(start) ? strlen(before) - 1 : 0), '{');
        if (brace)
            return PLACE_AT(line, (uint32_t)(brace - whole) + 1);
    }
    return start;
}

/* A `for` calls `next` at the start of its iterator. Gives the start of its body for that place, or
 * 0. A function's name there is taken for the call of that function. */
static uint64_t body_after_iterator(const struct function_map *map, const struct source_lines *text,
                                    uint64_t place, uint64_t end)
{
    const struct mapped_file *main = &map->files[map->main];
    if (end != place || !text_ends(text_before(text, place), " in "))
        return 0;
    for (const struct region *region = main->regions; region < main->regions + main->count;
         region++)
        if (LINE_OF(region->start) == LINE_OF(place) && region->start < place &&
            order_of_region(text, region->start) > place)
            return order_of_region(text, region->start);
    return 0;
}

static bool is_return(const struct source_lines *text, uint64_t start)
{
    const char *word = word_take(text, &start, PLACE_AT(LINE_OF(start) + 1, 1));
    return *word == '?' || text_equal(word, "return");
}

/* The blocks are in the order of the main file's regions of code. */
static struct region_graph graph_of(const struct function_map *map, const struct source_lines *text)
{
    const struct mapped_file *main = &map->files[map->main];
    struct region_graph graph = {.counter_count = map->counter_count};
    for (const struct region *region = main->regions; region < main->regions + main->count;
         region++)
        if (region->kind == REGION_CODE)
            *ARENA_PUSH(graph.blocks, graph.count) = (struct region_block){
                function_map_weights(map, region->terms[0]), order_of_region(text, region->start),
                false, is_return(text, region->start)};
    return graph;
}

/* A counter is at its first region. One that has none, such as that of a `for`'s call of `next`, is
 * before every region that depends on it, since rustc counts early blocks and derives later ones.
 */
static uint64_t order_of_counter(const struct region_graph *graph, size_t counter, bool *has_region)
{
    uint64_t own = UINT64_MAX;
    uint64_t other = UINT64_MAX;
    for (const struct region_block *block = graph->blocks; block < graph->blocks + graph->count;
         block++) {
        if (block->weights[counter] && block->order < other)
            other = block->order;
        if (block->weights[counter] && block->order < own &&
            block_is_counted_by(graph, block, counter))
            own = block->order;
    }
    *has_region = own != UINT64_MAX;
    return *has_region ? own : other;
}

static bool counts_return(const struct region_graph *graph, size_t counter)
{
    for (const struct region_block *block = graph->blocks; block < graph->blocks + graph->count;
         block++)
        if (block->is_return && block->order > graph->goal &&
            block_is_counted_by(graph, block, counter))
            return true;
    return false;
}

/* The cycles are in order from the innermost, and the last starts at 0. */
static const bool *cycle_at(const struct cycle *cycles, uint64_t order)
{
    while (cycles->start > order)
        cycles++;
    return cycles->counters;
}

/* A counter that has no region is most often the one after an `await`, where such a cycle starts.
 */
static bool is_in_any(const struct cycle *cycles, size_t counter)
{
    while (cycles->start && !cycles->counters[counter])
        cycles++;
    return cycles->counters[counter];
}

/* Whether a loop that starts a block also starts with that order. */
static bool has_hidden_entry(const struct region_graph *graph, struct rust_loops loops,
                             uint64_t start)
{
    for (const struct rust_loop *loop = loops.items; loop < loops.items + loops.count; loop++) {
        bool is_first =
            !loop->is_for && loop->starts_block && loop->head < start && start < loop->close;
        for (size_t i = 0; i < graph->count && is_first; i++)
            is_first = graph->blocks[i].order < loop->head || graph->blocks[i].order >= start ||
                       LINE_OF(graph->blocks[i].order) == LINE_OF(start);
        if (is_first)
            return true;
    }
    return false;
}

/* Lists the cycles, and sets the counters of loop heads that have no region. */
static struct cycle *find_cycles(struct region_graph *graph, struct rust_loops loops,
                                 const struct region_block *last, uint64_t *counters)
{
    struct cycle *cycles = NULL;
    size_t depth = 0;
    struct cycle cycle = cycle_through(graph, last);
    while (cycle.counters && !cycle.counters[0] &&
           (!graph->waits || rust_await_is_round(graph, loops, &cycle, last->order))) {
        *ARENA_PUSH(cycles, depth) = cycle;
        graph->has_hidden_entry = has_hidden_entry(graph, loops, cycle.start);
        cycle = cycle_around(graph, &cycles[depth - 1], counters);
    }
    *ARENA_PUSH(cycles, depth) = (struct cycle){cycle.counters, 0};
    return cycle.counters ? cycles : NULL;
}

/* Among those that have a region. */
static const struct region_block *last_block_at(const struct region_graph *graph, uint64_t place)
{
    const struct region_block *last = NULL;
    for (const struct region_block *block = graph->blocks; block < graph->blocks + graph->count;
         block++)
        if (!block->is_hidden && block->order <= place && (!last || block->order >= last->order))
            last = block;
    return last;
}

/* The call of `next` is the only counter of the loop's own that rises when its body does not run.
 */
static size_t find_head_counter(struct region_graph *graph, const struct rust_loop *loop)
{
    const struct region_block *before = last_block_at(graph, loop->open - 1);
    graph->shut_from = loop->open;
    graph->shut_to = loop->close;
    struct cycle past = before ? cycle_through(graph, before) : (struct cycle){0};
    graph->shut_from = graph->shut_to = 0;
    for (size_t i = 0; past.counters && i < graph->counter_count; i++) {
        bool has_region = true;
        uint64_t order = past.counters[i] ? order_of_counter(graph, i, &has_region) : 0;
        if (order >= loop->open && order <= loop->close && !has_region)
            return i;
    }
    return SIZE_MAX;
}

/* Adds the block that calls `next`, and the one that leaves when that gives nothing. */
static void add_hidden_blocks(struct region_graph *graph, const struct rust_loop *loop,
                              const struct source_lines *text)
{
    uint64_t place = loop->open + 1;
    bool starts_with_loop = text_matches_any(word_take(text, &place, loop->close), "loop while '");
    size_t counter = find_head_counter(graph, loop);
    if (counter == SIZE_MAX)
        return;
    const struct region_block *body = NULL;
    for (const struct region_block *block = graph->blocks; block < graph->blocks + graph->count;
         block++)
        if (block->order >= loop->open && (!body || block->order < body->order))
            body = block;
    int64_t *head = arena_allocate(graph->counter_count, sizeof *head);
    int64_t *exit = arena_allocate(graph->counter_count, sizeof *exit);
    head[counter] = 1;
    for (size_t i = 0; i < graph->counter_count && body && !starts_with_loop; i++)
        exit[i] = head[i] - body->weights[i];
    *ARENA_PUSH(graph->blocks, graph->count) =
        (struct region_block){head, loop->open - 1, true, false};
    *ARENA_PUSH(graph->blocks, graph->count) =
        (struct region_block){exit, loop->close + 1, true, false};
}

static void add_loops(struct region_graph *graph, struct rust_loops loops,
                      const struct source_lines *text)
{
    for (const struct rust_loop *loop = loops.items; loop < loops.items + loops.count; loop++)
        if (loop->is_for)
            add_hidden_blocks(graph, loop, text);
    graph->effort = 0;
}

const struct region *rust_pass_find(struct function_map *map, const struct source_lines *text,
                                    uint64_t place, uint64_t end, bool *reached)
{
    const struct mapped_file *main = &map->files[map->main];
    if (!map->counter_count || main->count > MOST_WEIGHTS / map->counter_count)
        return NULL;
    struct region_graph graph = graph_of(map, text);
    struct rust_loops loops =
        rust_loops_find(text, main->regions->start, main->regions[main->count - 1].end);
    graph.waits =
        rust_await_is_within(text, main->regions->start, main->regions[main->count - 1].end);
    graph.passed_await =
        graph.waits ? rust_await_last_passed(text, main->regions->start, place) : 0;
    add_loops(&graph, loops, text);
    const struct region_block *last = last_block_at(&graph, place);
    graph.goal = last ? last->order : 0;
    uint64_t *counters = arena_allocate(graph.counter_count, sizeof *counters);
    if (last && text_equal(word_take(text, &(uint64_t){place}, UINT64_MAX), "await")) {
        if (!rust_await_find_excess(&graph, text, place, counters))
            return NULL;
        function_map_count(map, counters);
        return main->regions;
    }
    uint64_t body = body_after_iterator(map, text, place, end);
    const struct region_block *through = body ? last_block_at(&graph, body) : last;
    const struct cycle *cycles = last ? find_cycles(&graph, loops, through, counters) : NULL;
    if (last && !cycles) { /* the call may be in the value of a return */
        graph.goal = 0;
        cycles = find_cycles(&graph, loops, through, counters);
    }
    if (!cycles)
        return NULL;

    for (size_t i = 0; i < graph.counter_count; i++) {
        bool has_region;
        uint64_t order = order_of_counter(&graph, i, &has_region);
        bool is_earlier = order <= end || order < body + !has_region;
        counters[i] |= graph.waits && !has_region && is_in_any(cycles, i);
        counters[i] &= !counts_return(&graph, i);
        counters[i] |= (!i && !graph.waits) || (is_earlier && cycle_at(cycles, order)[i]);
        counters[i] &= !has_region || order >= graph.passed_await;
    }
    const struct region *holder = NULL;
    const struct region_block *block = graph.blocks;
    for (size_t i = 0; i < main->count; i++) {
        if (main->regions[i].kind != REGION_CODE)
            continue;
        reached[i] = block->order >= graph.passed_await && block->order <= end &&
                     cycle_visits(&graph, block, cycle_at(cycles, block->order));
        if (block++ == last)
            holder = &main->regions[i];
    }
    function_map_count(map, counters);
    return holder;
}
