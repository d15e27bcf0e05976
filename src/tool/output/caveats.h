/* What a reader of a report's figures has to know about them. */
#ifndef TOOL_OUTPUT_CAVEATS_H
#define TOOL_OUTPUT_CAVEATS_H

#include "base/json.h"

#include <stdio.h>

/* Sentences about the summary: how the runs ended, and what is uncertain or left out. */
struct list caveats_list(const cJSON *summary);

/* The same on a line each, after an empty one. */
void caveats_print(FILE *out, const cJSON *summary);

#endif
