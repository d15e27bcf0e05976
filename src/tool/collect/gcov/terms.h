/* Names the branches of a flow graph by the conditions in the text, where the two have the same
 * shape. A .gcno has no columns, and does not say which way is true. */
#ifndef TOOL_COLLECT_GCOV_TERMS_H
#define TOOL_COLLECT_GCOV_TERMS_H

#include "tool/read/gcov/flow_graph.h"
#include "tool/source/source_lines.h"

struct block_term {
    const char *text; /* NULL if the block has no name */
    uint64_t place;
    uint32_t true_arc;
    uint32_t first_block; /* of its decision */
    uint32_t index, count;
    int next[2];
    bool is_negated; /* the compiler has tested its opposite */
};

/* One for each block, in the arena. */
const struct block_term *terms_find(const struct flow_graph *graph,
                                    const struct noted_function *function,
                                    const struct source_lines *text, bool is_optimised);

#endif
