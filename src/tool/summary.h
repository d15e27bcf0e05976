/* A report's figures: as the JSON that is printed, and as a table made from that JSON. */
#ifndef TOOL_SUMMARY_H
#define TOOL_SUMMARY_H

#include "tool/coverage.h"
#include "tool/inventory.h"

cJSON *summary_make(const struct coverage *coverage, const struct inventory *data);

/* How many of all lines ran, and their share, which is never rounded up. */
uint64_t summary_covered_lines(const cJSON *summary);
double summary_line_percent(const cJSON *summary);

/* At most `most_files` rows. With `only_touched`, files in which nothing ran get none. */
void summary_print_table(const cJSON *summary, size_t most_files, bool only_touched);
void summary_print_totals(const cJSON *summary);

/* Says how the runs ended, and what that means for the figures. */
void summary_print_caveats(const cJSON *summary);

#endif
