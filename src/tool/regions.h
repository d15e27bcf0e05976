/* llvm-cov gives a line the highest count of its regions, so one wrapped region hides the rest, and
 * its LCOV has only 32 bits of a branch's count. Its JSON has what is needed to put both right. */
#ifndef TOOL_REGIONS_H
#define TOOL_REGIONS_H

#include "base/json.h"
#include "tool/coverage.h"

bool regions_are_needed(const struct source *source);

/* `file` is the source's entry in llvm-cov's JSON. Returns how many wrapped counts there were. */
size_t regions_correct(struct source *source, const cJSON *file);

#endif
