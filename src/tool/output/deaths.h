/* The places of death, for people. */
#ifndef TOOL_OUTPUT_DEATHS_H
#define TOOL_OUTPUT_DEATHS_H

#include "tool/model/coverage.h"

#include <stdio.h>

/* The innermost frame of a thread that is in a source of the report, or else its innermost one. */
const struct frame *death_frame(const struct coverage *coverage, const struct thread_end *thread);

/* Lists the first few. */
void deaths_print(FILE *out, const struct coverage *coverage);

/* For each line of the source up to `last`, from index 1: the causes of the deaths on it, or NULL.
 */
const char **deaths_by_line(const struct coverage *coverage, const struct source *source,
                            size_t last);

#endif
