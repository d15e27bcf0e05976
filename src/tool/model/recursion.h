/* Which functions may call themselves, as far as the names in their text show. */
#ifndef TOOL_MODEL_RECURSION_H
#define TOOL_MODEL_RECURSION_H

#include "tool/model/coverage.h"

/* A set, on the heap, of the addresses of such functions among those that ran. */
struct map recursion_find(const struct coverage *coverage);

#endif
