/* A macro may catch what its argument throws, as EXPECT_THROW does. The line table has only the
 * macro's name for its handlers. */
#ifndef TOOL_DEATH_CORRECT_HIDDEN_HANDLERS_H
#define TOOL_DEATH_CORRECT_HIDDEN_HANDLERS_H

#include "tool/death/correct/call_site.h"
#include "tool/read/covmap/function_map.h"

/* The block of the first try statement in the macro that is used at `place`, or NULL. */
const struct region *hidden_handlers_try_block(const struct function_map *map, uint64_t place);

/* If the handlers started in such a macro, this marks the calls in its arguments. Where the try
 * statement is a system header's or a lambda's, the function's counts are right as they are, so
 * it uses up as many of the calls, and puts the lines that they skipped in doubt. The calls reach
 * from `handlers` to `end`. */
void hidden_handlers_settle(struct located_call *handlers, const struct located_call *end,
                            const struct function_map *map, const struct source_lines *text);

#endif
