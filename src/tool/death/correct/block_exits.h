/* clang believes of some blocks that whatever enters them comes to their end. Their jumps say how
 * often that is not so. */
#ifndef TOOL_DEATH_CORRECT_BLOCK_EXITS_H
#define TOOL_DEATH_CORRECT_BLOCK_EXITS_H

#include "tool/death/correct/regions.h"
#include "tool/source/text_cache.h"

/* How often a counted file's block was left by a jump. That is in doubt if a jump may have stayed
 * within the block, or be hidden in a macro. */
int64_t block_exits(const struct mapped_file *main, const struct source_lines *text,
                    const struct region *block, bool *is_certain);

/* clang 19 and later take the arm of an `if constexpr` for such a block. A pass that jumps out of
 * it is corrected as a call that was left at its end. One that goes on after a loop is also a call
 * that returned twice there. This adds those to the list. */
void block_exits_of_constant_ifs(const struct function_map *map, const struct source_lines *text,
                                 struct text_cache *texts, struct located_call ***calls,
                                 size_t *count);

#endif
