/* Which lines of a function have been reached for certain, if some of its calls never finished. */
#ifndef TOOL_COLLECT_LLVM_PROOFS_H
#define TOOL_COLLECT_LLVM_PROOFS_H

#include "tool/read/covmap/function_map.h"

struct proofs {
    uint32_t first_line;
    size_t count;
    bool *is_proved;
};

/* One for each file of a counted map, in the arena. A counter that has risen proves the start of
 * its own region, and all that leads up to there in the regions around it. */
struct proofs *proofs_find(const struct function_map *map, const struct source_lines *const *texts);

static inline bool proofs_have(const struct proofs *proofs, uint32_t line)
{
    return line - proofs->first_line < proofs->count &&
           proofs->is_proved[line - proofs->first_line];
}

#endif
