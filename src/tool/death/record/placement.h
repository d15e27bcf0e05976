/* A line table gives only the line of a call, and a line may have several blocks. The counters of
 * the run that died tell them apart; their sum with those of other runs no longer does. */
#ifndef TOOL_DEATH_RECORD_PLACEMENT_H
#define TOOL_DEATH_RECORD_PLACEMENT_H

#include "tool/death/record/record.h"
#include "tool/read/gcov/flow_graph.h"

/* In the arena. */
struct unfinished_calls {
    struct unfinished_call *items;
    size_t count;
};

/* Returns the calls, each with its `block_line`, or none if they do not fit the run's flow. The
 * flow is left with an exit at each. */
struct unfinished_calls placement_find(struct flow_graph *graph, int64_t *flow,
                                       struct unfinished_calls calls);

/* Prefix maps may differ between a .gcno and a line table, so the names' ends have to do. */
bool placement_is_same_file(const char *noted, const char *name);

/* How well a function fits a position, whose function has `symbol` if that is not NULL. 0 is not at
 * all. */
uint64_t placement_fitness(const struct noted_function *function, const char *folder,
                           const struct position *position, const char *symbol);

/* The file's name in the function's lines; NULL if it has no such line. */
const char *placement_file(const struct noted_function *function, const struct position *position);

#endif
