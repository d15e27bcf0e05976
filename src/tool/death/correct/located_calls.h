/* Finds the function that each of a module's unfinished calls is in, and corrects that. */
#ifndef TOOL_DEATH_CORRECT_LOCATED_CALLS_H
#define TOOL_DEATH_CORRECT_LOCATED_CALLS_H

#include "tool/death/correct/constructors.h"
#include "tool/death/correct/corrections.h"
#include "tool/death/correct/regions.h"
#include "tool/source/text_cache.h"

#define HANDLER_SYMBOL "catch" /* marks the starts of a handler, whose count is negative */

/* Sorted by source and place. */
struct located_calls {
    struct located_call *items;
    size_t count;
    struct map without_lines; /* how many calls each function has that have no line, by its name */
    struct constructors constructors;
    uint64_t lost; /* calls that may have been in any function */
};

/* Gives up those that have no line, if their function is among the names. */
struct located_calls calls_locate(struct corrections *corrections, struct coverage *coverage,
                                  struct build *build, struct names names);

/* Every function goes through the first before any goes through the second. */
void calls_meet_function(struct located_calls calls, const struct function_map *map,
                         const struct source *source);
void calls_correct_function(struct located_calls *calls, struct function_map *map, const char *name,
                            struct source *source, struct text_cache *texts);

/* Gives the main file as that would leave it, and uses up no call. The map has to be counted anew.
 */
struct mapped_file calls_try_function(struct located_calls calls, struct function_map *map,
                                      const struct source *source, struct text_cache *texts);

/* How many are left between two places. */
int64_t calls_between(struct located_calls calls, const struct source *source, uint64_t start,
                      uint64_t end);

/* Gives up those that are left, and puts the lines after them in doubt. */
void calls_finish(struct located_calls *calls, struct corrections *corrections,
                  struct text_cache *texts);

#endif
