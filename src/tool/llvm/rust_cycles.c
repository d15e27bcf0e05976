#include "tool/llvm/rust_cycles.h"

#include "base/arena.h"

#include <string.h>

enum {
    MOST_TRIALS = 300,
    MOST_EFFORT = 1 << 27
};

struct search {
    struct flow_graph *graph;
    const struct flow_block *through; /* or NULL */
    bool *counters, *barred;
    int64_t *visits;
    int trials;
};

int64_t cycle_visits(const struct flow_graph *graph, const struct flow_block *block,
                     const bool *counters)
{
    int64_t sum = 0;
    for (size_t i = 0; i < graph->counter_count; i++)
        sum += block->weights[i] * counters[i];
    return sum;
}

static void set_counter(struct search *search, size_t counter, bool value)
{
    struct flow_graph *graph = search->graph;
    search->counters[counter] = value;
    graph->effort += (int64_t)(graph->count + graph->counter_count);
    for (size_t i = 0; i < graph->count; i++)
        search->visits[i] += graph->blocks[i].weights[counter] * (value ? 1 : -1);
}

/* Returns a block whose count must move by `sign`, or NULL. The one with fewest cures comes first.
 */
static const struct flow_block *find_wrong(const struct search *search, int64_t *sign)
{
    const struct flow_block *wrong = NULL;
    size_t fewest = SIZE_MAX;
    for (size_t i = 0; i < search->graph->count; i++) {
        const struct flow_block *block = &search->graph->blocks[i];
        int64_t move = search->visits[i] > 1 ? -1 : search->visits[i] < (block == search->through);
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
    const struct flow_block *wrong = find_wrong(search, &sign);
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

/* `seed` is a counter that the result must have, or SIZE_MAX. */
static bool *find_flow(struct flow_graph *graph, const struct flow_block *through, size_t seed,
                       bool *barred)
{
    struct search search = {graph,
                            through,
                            arena_allocate(graph->counter_count, sizeof(bool)),
                            barred,
                            arena_allocate(graph->count, sizeof(int64_t)),
                            MOST_TRIALS};
    if (seed != SIZE_MAX)
        set_counter(&search, seed, true);
    return complete(&search) ? search.counters : NULL;
}

/* A flow may be several cycles. The one that is wanted remains when no counter can be spared. */
static struct cycle find_cycle(struct flow_graph *graph, const struct flow_block *through,
                               size_t seed, const bool *bars)
{
    bool *barred = arena_allocate(graph->counter_count, sizeof *barred);
    if (bars)
        memcpy(barred, bars, graph->counter_count);
    struct cycle cycle = {find_flow(graph, through, seed, barred), UINT64_MAX};
    for (size_t spared = 0; cycle.counters && spared < graph->counter_count; spared++) {
        if (!cycle.counters[spared] || spared == seed)
            continue;
        for (size_t i = 0; i < graph->counter_count; i++)
            barred[i] = !cycle.counters[i] || i == spared;
        bool *fewer = find_flow(graph, through, seed, barred);
        cycle.counters = fewer ? fewer : cycle.counters;
    }
    for (size_t i = 0; cycle.counters && i < graph->count; i++)
        if (graph->blocks[i].order < cycle.start &&
            cycle_visits(graph, &graph->blocks[i], cycle.counters))
            cycle.start = graph->blocks[i].order;
    return cycle;
}

struct cycle cycle_through(struct flow_graph *graph, const struct flow_block *block)
{
    return find_cycle(graph, block, SIZE_MAX, NULL);
}

/* Returns the number of shared blocks, or SIZE_MAX if the cycles share not even a counter. */
static size_t count_shared(const struct flow_graph *graph, const struct cycle *one,
                           const struct cycle *other)
{
    size_t shared = 0;
    for (const struct flow_block *block = graph->blocks; block < graph->blocks + graph->count;
         block++)
        shared += cycle_visits(graph, block, one->counters) &&
                  cycle_visits(graph, block, other->counters);
    for (size_t i = 0; i < graph->counter_count; i++)
        if (shared || (one->counters[i] && other->counters[i]))
            return shared;
    return SIZE_MAX;
}

/* Sets how many blocks the result shares with `inner`. */
static struct cycle find_around(struct flow_graph *graph, const struct cycle *inner,
                                const bool *barred, size_t *shared)
{
    struct cycle best = {0};
    *shared = SIZE_MAX;
    for (size_t seed = 0; seed < graph->counter_count && *shared; seed++) {
        if (inner->counters[seed] || barred[seed])
            continue;
        struct cycle outer = find_cycle(graph, NULL, seed, barred);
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

/* A counter that goes with every entry of the loop, and with nothing else, is before the loop: of
 * blocks that run equally often, rustc counts the first. */
struct cycle cycle_around(struct flow_graph *graph, const struct cycle *inner, uint64_t *passed)
{
    size_t shared;
    size_t unused;
    bool *barred = arena_allocate(graph->counter_count, sizeof *barred);
    struct cycle outer = find_around(graph, inner, barred, &shared);
    for (size_t i = 0; outer.counters && i < graph->counter_count; i++) {
        barred[i] = true;
        if (outer.counters[i] && inner->counters[i])
            passed[i] |= !shared;
        else if (outer.counters[i])
            passed[i] |= !find_flow(graph, NULL, i, inner->counters) &&
                         !find_around(graph, inner, barred, &unused).counters;
        barred[i] = false;
    }
    return outer;
}
