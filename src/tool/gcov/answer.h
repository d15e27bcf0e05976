/* Reads what gcov says of a unit in JSON. */
#ifndef TOOL_GCOV_ANSWER_H
#define TOOL_GCOV_ANSWER_H

#include "tool/model/coverage.h"

/* Adds the unit's sources, and returns whether it has `main`. `gcno` is the unit's, and
 * `amendments` are as in amendments.h. */
bool answer_add(struct coverage *coverage, const char *text, const char *gcno,
                const struct map *amendments);

#endif
