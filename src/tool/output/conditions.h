/* Conditions and their counts, as text. */
#ifndef TOOL_OUTPUT_CONDITIONS_H
#define TOOL_OUTPUT_CONDITIONS_H

#include "tool/model/conditions.h"
#include "tool/model/coverage.h"

#include <stdio.h>

void conditions_print(FILE *out, const struct coverage *coverage);

/* A flag for each of the source's branches, in the arena: whether one of the conditions has it. */
const bool *conditions_named_branches(const struct source *source, struct named_conditions all);

#endif
