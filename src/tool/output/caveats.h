/* What a reader of a report's figures has to know about them. */
#ifndef TOOL_OUTPUT_CAVEATS_H
#define TOOL_OUTPUT_CAVEATS_H

#include "tool/model/summary.h"

#include <stdio.h>

/* Sentences about how the runs ended, and what is uncertain or left out. */
struct list caveats_list(const struct coverage *coverage, const struct summary *summary);

/* The same on a line each, after an empty one. */
void caveats_print(FILE *out, const struct coverage *coverage, const struct summary *summary);

/* Paths as a caveat shows them. */
struct list caveats_paths(const struct coverage *coverage, struct list paths);

#endif
