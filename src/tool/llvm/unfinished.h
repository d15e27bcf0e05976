/* The compiler derives most counts on the rule that whatever starts also ends. This takes back what
 * that rule added for a call that stopped half-way. docs/deaths.md has the method. */
#ifndef TOOL_LLVM_UNFINISHED_H
#define TOOL_LLVM_UNFINISHED_H

#include "tool/llvm/function_map.h"
#include "tool/model/coverage.h"
#include "tool/model/source_lines.h"

struct stop {
    struct source *source;
    uint64_t place;
    bool is_call;
    int64_t count; /* of calls; negative for those that a forked child went on with */

    /* Found while the stops are matched with functions. */
    uint64_t home; /* the start of the innermost function that holds it, or 0 */
    bool is_in_mapped_file, is_guess;
};

/* Corrects a counted map, which has only this use afterwards. Each stop's count is lowered by as
 * much as this instance of the function can have had. */
void unfinished_apply(struct function_map *map, struct stop **stops, size_t count,
                      const struct source_lines *text, bool is_rust);

#endif
