/* clang maps the conditions in an operand that is never evaluated, as that of sizeof. Their
 * counters stay 0, so each seems to have gone the other way whenever its statement ran. */
#ifndef TOOL_COLLECT_LLVM_UNEVALUATED_H
#define TOOL_COLLECT_LLVM_UNEVALUATED_H

#include "tool/read/covmap/function_map.h"

/* Makes skipped regions of them. `counters` is NULL for a function that never ran. */
void unevaluated_skip(struct function_map *map, const uint64_t *counters,
                      const struct source_lines *const *texts);

#endif
