/* The test vectors of an MC/DC decision. Each way through its conditions has a bit in the
 * function's bitmap, which is set when the program has gone that way. */
#ifndef TOOL_READ_COVMAP_VECTORS_H
#define TOOL_READ_COVMAP_VECTORS_H

#include "tool/read/covmap/function_map.h"

struct decision {
    const struct region *region;
    const struct region **conditions; /* by their numbers */
    size_t found;
};

struct bitmap {
    struct bytes bits;
    bool is_by_mask; /* as clang 18 has it: a bit's index is a mask of the true conditions */
};

/* Lists the vectors that have run, named as model/decisions.h says. False if the decision is
 * damaged. */
bool decision_vectors(const struct decision *decision, struct bitmap bitmap, struct list *vectors);

#endif
