#include "tool/death/correct/rust_cycles.h"

#include "base/arena.h"

enum {
    MOST_TRIALS = 300,
    MOST_EFFORT = 1 << 27
};

struct search {
    struct region_graph *graph;
    const struct region_block *through; /* or NULL */
    bool *counters;
    const bool *barred;
    int64_t *visits;
    int trials;
};

int64_t cycle_visits(const struct region_graph *graph, const struct region_block *block,
                     const bool *counters)
{
    int64_t sum = 0;
    for (size_t i = 0; i < graph->counter_count; i++)
        sum += block->weights[i] * counters[i];
    return sum;
}

bool block_is_counted_by(const struct region_graph *graph, const struct region_block *block,
                         size_t counter)
{
    for (size_t i = 0; i < graph->counter_count; i++)
        if (block->weights[i] != (i == counter))
            return false;
    return true;
}

static void set_counter(struct search *search, size_t counter, bool value)
{
    struct region_graph *graph = search->graph;
    search->counters[counter] = value;
    graph->effort += (int64_t)(graph->count + graph->counter_count);
    for (size_t i = 0; i < graph->count; i++)
        search->visits[i] += graph->blocks[i].weights[counter] * (value ? 1 : -1);
}

static bool is_shut(const struct region_graph *graph, const struct region_block *block)
{
    return (block->order >= graph->shut_from && block->order <= graph->shut_to) ||
           (block->is_return && block->order < graph->goal);
}

/* Returns a block whose count must move by `sign`, or NULL. The one with fewest cures comes first.
 */
static const struct region_block *find_wrong(const struct search *search, int64_t *sign)
{
    const struct region_block *wrong = NULL;
    size_t fewest = SIZE_MAX;
    for (size_t i = 0; i < search->graph->count; i++) {
        const struct region_block *block = &search->graph->blocks[i];
        int64_t most = !is_shut(search->graph, block);
        int64_t move =
            search->visits[i] > most ? -1 : search->visits[i] < (block == search->through);
        size_t cures = 0;
        for (size_t j = 0; move && j < search->graph->counter_count; j++)
            cures += block->weights[j] * move > 0 && !search->counters[j] && !search->barred[j];
        if (move && cures < fewest) {
            fewest = cures;
            wrong = block;
            *sign = move;
        }
    }
    return wrong;
}

/* Raises counters until no block is wrong. */
static bool complete(struct search *search)
{
    int64_t sign = 0;
    const struct region_block *wrong = find_wrong(search, &sign);
    for (size_t i = search->graph->counter_count; wrong && i--;) {
        if (wrong->weights[i] * sign <= 0 || search->counters[i] || search->barred[i])
            continue;
        if (search->trials < 0 || search->graph->effort > MOST_EFFORT)
            return false;
        set_counter(search, i, true);
        if (complete(search))
            return true;
        search->trials--;
        set_counter(search, i, false);
    }
    return !wrong;
}

/* `seed` and `second` are counters that the result must have, or SIZE_MAX. */
static bool *find_flow(struct region_graph *graph, const struct region_block *through, size_t seed,
                       size_t second, const bool *barred)
{
    struct search search = {graph,
                            through,
                            arena_allocate(graph->counter_count, sizeof(bool)),
                            barred,
                            arena_allocate(graph->count, sizeof(int64_t)),
                            MOST_TRIALS};
    if (seed != SIZE_MAX)
        set_counter(&search, seed, true);
    if (second != SIZE_MAX)
        set_counter(&search, second, true);
    return complete(&search) ? search.counters : NULL;
}

/* A flow may be several cycles. The one that is wanted remains when no counter can be spared. */
static struct cycle reduce(struct region_graph *graph, const struct region_block *through,
                           size_t seed, bool *flow)
{
    bool *barred = arena_allocate(graph->counter_count, sizeof *barred);
    struct cycle cycle = {flow, UINT64_MAX};
    for (size_t spared = 0; cycle.counters && spared < graph->counter_count; spared++) {
        if (!cycle.counters[spared] || spared == seed)
            continue;
        for (size_t i = 0; i < graph->counter_count; i++)
            barred[i] = !cycle.counters[i] || i == spared;
        bool *fewer = find_flow(graph, through, seed, SIZE_MAX, barred);
        if (fewer)
            cycle.counters = fewer;
    }
    for (size_t i = 0; cycle.counters && i < graph->count; i++)
        if (graph->blocks[i].order < cycle.start &&
            cycle_visits(graph, &graph->blocks[i], cycle.counters))
            cycle.start = graph->blocks[i].order;
    return cycle;
}

struct cycle cycle_through(struct region_graph *graph, const struct region_block *block)
{
    const bool *barred = arena_allocate(graph->counter_count, sizeof *barred);
    return reduce(graph, block, SIZE_MAX, find_flow(graph, block, SIZE_MAX, SIZE_MAX, barred));
}

/* Returns the number of shared blocks, or SIZE_MAX if the cycles share not even a counter. */
static size_t count_shared(const struct region_graph *graph, const struct cycle *one,
                           const struct cycle *other)
{
    size_t shared = 0;
    for (const struct region_block *block = graph->blocks; block < graph->blocks + graph->count;
         block++)
        shared += cycle_visits(graph, block, one->counters) &&
                  cycle_visits(graph, block, other->counters);
    for (size_t i = 0; i < graph->counter_count; i++)
        if (shared || (one->counters[i] && other->counters[i]))
            return shared;
    return SIZE_MAX;
}

static const struct region_block *first_block(const struct region_graph *graph,
                                              const struct cycle *cycle)
{
    for (const struct region_block *block = graph->blocks; block < graph->blocks + graph->count;
         block++)
        if (block->order == cycle->start)
            return block;
    return NULL;
}

/* Looks among the cycles that the search finds when it is led through a block or a second counter.
 * Sets how many blocks the result shares with `inner`. */
static struct cycle find_led_around(struct region_graph *graph, const struct cycle *inner,
                                    const bool *barred, const struct region_block *through,
                                    size_t second, size_t *shared)
{
    struct cycle best = {0};
    *shared = SIZE_MAX;
    for (size_t seed = 0; seed < graph->counter_count && *shared; seed++) {
        if (inner->counters[seed] || barred[seed])
            continue;
        struct cycle outer =
            reduce(graph, NULL, seed, find_flow(graph, through, seed, second, barred));
        size_t count = outer.counters && outer.start < inner->start
                           ? count_shared(graph, inner, &outer)
                           : SIZE_MAX;
        if (count < *shared) {
            *shared = count;
            best = outer;
        }
    }
    return best;
}

static struct cycle find_around(struct region_graph *graph, const struct cycle *inner,
                                const bool *barred, size_t *shared)
{
    struct cycle outer = find_led_around(graph, inner, barred, NULL, SIZE_MAX, shared);
    if (!outer.counters)
        outer = find_led_around(graph, inner, barred, first_block(graph, inner), SIZE_MAX, shared);
    for (size_t i = 0; i < graph->counter_count && !outer.counters; i++)
        if (inner->counters[i] && !barred[i])
            outer = find_led_around(graph, inner, barred, NULL, i, shared);
    return outer;
}

/* A loop whose body starts with the inner one has no block before it, and is known only by the way
 * into it from outside. */
static struct cycle find_bridge(struct region_graph *graph, const struct cycle *inner,
                                const bool *barred, size_t *shared)
{
    size_t unused;
    for (size_t seed = 0; seed < graph->counter_count; seed++) {
        if (inner->counters[seed])
            continue;
        struct cycle bridge =
            reduce(graph, NULL, seed, find_flow(graph, NULL, seed, SIZE_MAX, barred));
        *shared = bridge.counters ? count_shared(graph, inner, &bridge) : SIZE_MAX;
        bridge.start = inner->start;
        if (*shared != SIZE_MAX && find_around(graph, &bridge, barred, &unused).counters)
            return bridge;
    }
    return (struct cycle){0};
}

/* A counter that goes with every entry of the loop, and with nothing else, is before the loop: of
 * blocks that run equally often, rustc counts the first. */
struct cycle cycle_around(struct region_graph *graph, const struct cycle *inner, uint64_t *passed)
{
    size_t shared;
    size_t unused;
    bool *barred = arena_allocate(graph->counter_count, sizeof *barred);
    struct cycle outer = find_around(graph, inner, barred, &shared);
    if (!outer.counters)
        outer = find_bridge(graph, inner, barred, &shared);
    if (!outer.counters) /* without the blocks that have no region, a way may seem to skip the loop
                          */
        outer = reduce(graph, first_block(graph, inner), 0,
                       find_flow(graph, first_block(graph, inner), 0, SIZE_MAX, barred));
    for (size_t i = 0; outer.counters && i < graph->counter_count; i++) {
        barred[i] = true;
        if (outer.counters[i] && inner->counters[i])
            passed[i] |= !shared;
        else if (outer.counters[i] && graph->has_hidden_entry)
            passed[i] |= !find_flow(graph, NULL, i, SIZE_MAX, inner->counters) &&
                         !find_around(graph, inner, barred, &unused).counters;
        barred[i] = false;
    }
    return outer;
}
