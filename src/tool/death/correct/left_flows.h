/* Corrects a flow by the calls that the runtime has recorded. Unlike those of the record of deaths,
 * they have only a line, and the sum of all runs' counters has to tell the block. */
#ifndef TOOL_DEATH_CORRECT_LEFT_FLOWS_H
#define TOOL_DEATH_CORRECT_LEFT_FLOWS_H

#include "tool/death/correct/flows.h"
#include "tool/death/record/placement.h"

#define EXEC_SYMBOL "exec" /* as the symbol of a call of any of those */

/* What the runtime has recorded of one of clang's functions. */
struct left_calls {
    struct unfinished_calls certain;
    struct unfinished_calls unless_caught; /* the graph may have an arc to a landing pad there */
    struct unfinished_calls landed;        /* it has, unless a sanitizer has added the pad later */
    uint64_t lost;
};

void flow_add_left_calls(struct flow_graph *graph, const struct noted_function *function,
                         struct corrected_flow *corrected, const struct left_calls *left);

#endif
