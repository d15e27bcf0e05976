/* Finds the function that each of a module's unfinished calls is in, and corrects that. */
#ifndef TOOL_DEATH_CORRECT_LOCATED_CALLS_H
#define TOOL_DEATH_CORRECT_LOCATED_CALLS_H

#include "tool/death/correct/corrections.h"
#include "tool/death/correct/regions.h"

/* Sorted by source and place. */
struct located_calls {
    struct located_call *items;
    size_t count;
};

/* Gives up those that have no line, if their function is among the names. */
struct located_calls calls_locate(struct corrections *corrections, struct coverage *coverage,
                                  const char *binary, struct names names);

/* Every function goes through the first before any goes through the second. */
void calls_meet_function(struct located_calls calls, const struct function_map *map,
                         const struct source *source);
void calls_correct_function(struct located_calls calls, struct function_map *map,
                            const struct source *source);

/* Gives up those that are left. */
void calls_finish(struct located_calls calls, struct corrections *corrections);

#endif
