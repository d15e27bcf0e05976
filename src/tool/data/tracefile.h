/* LCOV tracefiles as input, in the forms of lcov 1 and 2, llvm-cov, gcovr and grcov. */
#ifndef TOOL_DATA_TRACEFILE_H
#define TOOL_DATA_TRACEFILE_H

#include "tool/data/inventory.h"
#include "tool/model/coverage.h"

/* Returns NULL, or what is wrong with the file; nothing has been added then. It trusts nothing. */
const char *tracefile_add(struct coverage *coverage, const char *path, struct bytes file);

/* Adds the inventory's, and skips the bad ones. */
void tracefiles_collect(struct coverage *coverage, struct inventory *data);

#endif
