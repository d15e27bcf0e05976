/* Where a compiler gives a line blocks that are not its own. */
#ifndef TOOL_COLLECT_GCOV_LINE_REPAIRS_H
#define TOOL_COLLECT_GCOV_LINE_REPAIRS_H

#include "tool/collect/gcov/solved_function.h"
#include "tool/source/text_cache.h"

/* A flag for each block, in the arena; NULL if no call can throw. */
const bool *blocks_reached_without_exception(const struct flow_graph *graph);

bool line_has_block_among(const struct source_line_places *line, const bool *blocks);

/* gcov counts a line by the blocks that end in it. Where those are all for exceptions, this gives
 * the highest count of the blocks that pass through it; else 0. */
uint64_t line_count_in_passing(const struct flow_graph *graph, const int64_t *flow,
                               const struct source_line_places *line, const bool *ordinary_blocks);

/* gcov passes over a function's last block, which was once the exit. This is its count, if it ends
 * in the line. */
uint64_t line_count_of_last_block(const struct flow_graph *graph, const int64_t *flow,
                                  const struct source_line_places *line);

/* Whether the line holds nothing but the end of a block. */
bool line_only_closes(const struct source_lines *text, uint32_t line);

/* The jumps out of a scope share the block that ends its variables' lives, and gcc gives that the
 * line of the first. clang does so with the block in which every exception leaves a function, and
 * gives that of an empty label the line before it. This is how often the others came to such a
 * block of the line. */
int64_t line_entries_by_other_jumps(const struct share *share, struct text_cache *texts);

/* When gcc removes the block of an arm, it moves the arm's notes for the debugger to the block in
 * which the ways join again. Their lines then have that block's count. */
bool line_has_moved_out_of_arm(const struct share *share, struct text_cache *texts);

#endif
