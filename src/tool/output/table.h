/* A report's summary, for people. */
#ifndef TOOL_OUTPUT_TABLE_H
#define TOOL_OUTPUT_TABLE_H

#include "tool/model/summary.h"

#include <stdio.h>

extern const char *const measure_titles[MEASURE_COUNT];

/* At most `most_files` rows. With `only_touched`, files in which nothing ran get none. */
void table_print(FILE *out, const struct summary *summary, size_t most_files, bool only_touched);
void table_print_functions(FILE *out, const struct coverage *coverage,
                           const struct summary *summary);
void table_print_totals(FILE *out, const struct summary *summary);

/* Never rounded up. */
const char *table_percent(struct tally tally);

/* Each as "3", "5-7", or with a question mark if it is uncertain. */
struct list table_ranges(struct line_ranges ranges);

#endif
