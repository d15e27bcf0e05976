/* Finds the blocks in which calls of a function stopped, and from those how far gcov's counts of
 * this run are from the truth. docs/architecture.md has the method. */
#ifndef TOOL_GCOV_UNFINISHED_H
#define TOOL_GCOV_UNFINISHED_H

#include "tool/gcov/flow_graph.h"

struct halt {
    const char *file; /* as the function's lines have it */
    uint32_t line;
    bool is_call;
    int64_t count; /* negative for calls that a forked child went on with */

    /* Once it has been placed: where, and what one such call does to the flow. */
    const struct block_line *place;
    const int64_t *effect;
};

/* What has to be added to one of gcov's counts. */
struct amendment {
    const char *file; /* NULL for the number of calls */
    uint32_t line;
    uint32_t branch, branch_count; /* the second is 0 for the line's own count */
    int64_t amount;
};

struct amendments {
    struct amendment *items;
    size_t count;
};

struct run_counters {
    uint64_t *values;
    size_t count;
    bool may_repair; /* so that plain gcov finds no negative arc; the amendments allow for that */
};

/* Returns the true flow; NULL if no choice of blocks explains the counters. */
const int64_t *halts_place(struct flow_graph *graph, struct halt *halts, size_t count,
                           struct run_counters counters);

struct amendments halts_amend(struct flow_graph *graph, const struct halt *halts, size_t count,
                              const int64_t *truth, struct run_counters counters);

#endif
