/* Which blocks of a function have run for certain, if its counters or its flow are in doubt. */
#ifndef TOOL_COLLECT_GCOV_PROOFS_H
#define TOOL_COLLECT_GCOV_PROOFS_H

#include "tool/read/gcov/flow_graph.h"

/* Each gives a flag for each block, in the arena. A counter that has risen proves its arc, whatever
 * a race has lost. */
const bool *blocks_proved_by_counters(const struct flow_graph *graph, const int64_t *flow);

/* Those that have run to their end, if some calls never finished. */
const bool *blocks_proved_finished(const struct flow_graph *graph, const int64_t *flow);

#endif
