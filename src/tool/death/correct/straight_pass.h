/* A straight pass is one call that goes from a function's entry to some place, with no round of a
 * loop finished. It leaves each counter at 0 or 1. */
#ifndef TOOL_DEATH_CORRECT_STRAIGHT_PASS_H
#define TOOL_DEATH_CORRECT_STRAIGHT_PASS_H

#include "tool/read/covmap/function_map.h"

/* Looks for counters under which each of the terms is 1 and no region is negative, and counts the
 * map with those. A term that is always 0 is ignored, unless it is the last. */
bool straight_pass_find(struct function_map *map, const uint32_t *terms, size_t count);

#endif
