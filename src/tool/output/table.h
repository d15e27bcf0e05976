/* A report's summary, for people. */
#ifndef TOOL_OUTPUT_TABLE_H
#define TOOL_OUTPUT_TABLE_H

#include "base/json.h"

#include <stdio.h>

/* At most `most_files` rows. With `only_touched`, files in which nothing ran get none. */
void table_print(FILE *out, const cJSON *summary, size_t most_files, bool only_touched);
/* For a summary that has lists of functions. */
void table_print_functions(FILE *out, const cJSON *summary);

void table_print_totals(FILE *out, const cJSON *summary);

#endif
