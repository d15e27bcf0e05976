/* The ways through a function of Rust. rustc derives its counts from the balance of a flow graph in
 * which the exit leads back to the entry. The mapping does not hold that graph, but counters under
 * which each region counts 0 or 1 describe a cycle of it. */
#ifndef TOOL_DEATH_CORRECT_RUST_CYCLES_H
#define TOOL_DEATH_CORRECT_RUST_CYCLES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A region, as a sum over the counters. */
struct region_block {
    const int64_t *weights;
    uint64_t order; /* the place in the text at which it runs */
    bool is_hidden; /* it has no region */
    bool is_return;
};

struct region_graph {
    struct region_block *blocks;
    size_t count, counter_count;
    uint64_t shut_from, shut_to; /* no cycle goes through the blocks between these orders */
    uint64_t goal;               /* the order of the call, before which no cycle returns */
    bool has_hidden_entry; /* the loop that is looked at is entered from a block with no region */
    bool waits;            /* the function has an `await` */
    uint64_t passed_await; /* the order from which on the way to the call matters */
    int64_t effort;        /* what the searches have spent, which is bounded */
};

/* One round of a loop or, if it has counter 0, a way from the entry to the exit. */
struct cycle {
    bool *counters; /* NULL if there is no such cycle */
    uint64_t start; /* the order of its first block */
};

bool block_is_counted_by(const struct region_graph *graph, const struct region_block *block,
                         size_t counter);
int64_t cycle_visits(const struct region_graph *graph, const struct region_block *block,
                     const bool *counters);
struct cycle cycle_through(struct region_graph *graph, const struct region_block *block);

/* A cycle that enters the loop of the round `inner` from outside, and leaves it soonest. Sets
 * `passed` to 1 for the counters without a region that a way into the loop is sure to have passed.
 */
struct cycle cycle_around(struct region_graph *graph, const struct cycle *inner, uint64_t *passed);

#endif
