/* Adds one unit's functions, lines and branches to a coverage. The counts are those that gcov gives
 * for gcc's files, and llvm-cov for clang's. */
#ifndef TOOL_COLLECT_GCOV_UNIT_COUNTS_H
#define TOOL_COLLECT_GCOV_UNIT_COUNTS_H

#include "tool/collect/gcov/unit_files.h"

/* Returns NULL, or what is wrong with the two files; nothing has been added then. */
const char *unit_counts_add(struct coverage *coverage, struct unit_files *files);

#endif
