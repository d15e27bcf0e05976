/* LCOV tracefiles as input, in the forms of lcov 1 and 2, llvm-cov, gcovr and grcov. */
#ifndef TOOL_READ_LCOV_TRACEFILE_H
#define TOOL_READ_LCOV_TRACEFILE_H

#include "tool/model/coverage.h"

/* Returns NULL, or what is wrong with the file; nothing has been added then. It trusts nothing. */
const char *tracefile_add(struct coverage *coverage, const char *path, struct bytes file);

/* False for one in the form of lcov 1 that has branches. */
bool tracefile_can_mark_throws(struct bytes file);

#endif
