/* gcov derives most arcs on the rule that whatever enters a block leaves it. This solves a graph
 * with an exit at each block in which calls were left unfinished. */
#ifndef TOOL_DEATH_CORRECT_FLOWS_H
#define TOOL_DEATH_CORRECT_FLOWS_H

#include "tool/death/correct/corrections.h"
#include "tool/read/gcov/flow_graph.h"

struct placed_call {
    int64_t count;
    const struct block_line *place;
};

/* In the arena. */
struct corrected_flow {
    int64_t *flow; /* NULL if the counters do not fit the graph */
    struct placed_call *calls;
    size_t count;
    uint64_t given_up; /* calls that may have been anywhere in the function */
    uint64_t *doubts;  /* for each of the graph's lines, how much too high it may be; or NULL */
};

struct corrected_flow flow_correct(struct flow_graph *graph, const struct noted_function *function,
                                   struct corrections *corrections);

/* A block counts for all its lines, so this takes off the calls that never came to the line. */
int64_t flow_corrected_count(const struct flow_graph *graph, const struct corrected_flow *corrected,
                             const struct source_line_places *line);

/* By the least change, which proves no line to have run. Returns whether there were any. */
bool flow_remove_negatives(struct flow_graph *graph, struct corrected_flow *corrected);

/* Adds the adjustment, if there is one, that differs from `which` only in its amount. It is used up
 * by the first count that it leaves at 0 or above. */
int64_t flow_adjust(struct corrections *corrections, struct adjustment which, int64_t count);

#endif
