/* Where clang has left an arc out of a graph, the counters leave that arc's flow open. */
#ifndef TOOL_DEATH_CORRECT_LOST_ARCS_H
#define TOOL_DEATH_CORRECT_LOST_ARCS_H

#include "tool/death/correct/left_flows.h"

/* Gives each such arc the least flow that the others and the recorded exceptions allow. `left` may
 * be NULL. Returns a flag for each of the graph's lines, in the arena: whether it has run by some
 * flow that fits the counters, and not by another. */
const bool *flow_fill_lost_arcs(struct flow_graph *graph, const struct noted_function *function,
                                struct corrected_flow *corrected, const struct left_calls *left);

#endif
