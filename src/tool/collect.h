/* From data files to coverage, through the compiler's own tools. */
#ifndef TOOL_COLLECT_H
#define TOOL_COLLECT_H

#include "tool/coverage.h"
#include "tool/inventory.h"

/* `snapshot` has the counts to take away, and may be empty. */
void collect_llvm(struct coverage *coverage, struct inventory *data, struct inventory *snapshot);
void collect_gcov(struct coverage *coverage, struct inventory *data, struct inventory *snapshot);

#define COUNTS_WENT_DOWN                                                                           \
    "%s has lower counts than the snapshot, so it was removed or reset since; take a new snapshot"

#endif
