/* A source's text with the count of each line. */
#ifndef TOOL_OUTPUT_LISTING_H
#define TOOL_OUTPUT_LISTING_H

#include "tool/model/coverage.h"

#include <stdio.h>

/* `name` is a path to a source, or the end of one. Fails unless it means just one. */
void listing_print(FILE *out, const struct coverage *coverage, const char *name);

#endif
