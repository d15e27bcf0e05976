/* From regions to lines. A body is the text of a function or a macro; the regions of each of its
 * instances give its lines a count, and those add up. */
#ifndef TOOL_COLLECT_LLVM_LINES_H
#define TOOL_COLLECT_LLVM_LINES_H

#include "tool/collect/llvm/line_sweep.h"
#include "tool/collect/llvm/proofs.h"
#include "tool/model/coverage.h"

/* The bodies of one module, on the heap. Starts zeroed. */
struct bodies {
    struct map by_start;
    struct body **items;
    size_t count;
};

/* The regions have their counts, and none is negative. `proofs` is NULL if all calls have finished.
 */
void bodies_add(struct bodies *bodies, struct source *source, struct line_sweep *sweep,
                const struct proofs *proofs);

/* Adds the lines to their sources, and frees the bodies. Any doubts get that reason. */
void bodies_commit(struct bodies *bodies, enum doubt_reason reason);

#endif
