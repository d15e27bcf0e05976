/* A value site has fixed room in a segment, and llvm-profdata lists each slot as a target. */
#ifndef TOOL_READ_PROFRAW_VALUE_SITES_H
#define TOOL_READ_PROFRAW_VALUE_SITES_H

#include "tool/read/profraw/profile.h"

/* The segment as a raw profile without the slots that have no count. One whose values are damaged
 * stays as it is, for llvm-profdata to judge. */
struct bytes value_sites_compact(const struct segment *segment);

#endif
