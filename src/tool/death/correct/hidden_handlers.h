/* A system header's macro may catch what its argument throws, as EXPECT_THROW does. Its try
 * statement has counters but no regions, so the counts after the macro are right as they are. */
#ifndef TOOL_DEATH_CORRECT_HIDDEN_HANDLERS_H
#define TOOL_DEATH_CORRECT_HIDDEN_HANDLERS_H

#include "tool/death/correct/regions.h"

/* If the handlers started in such a macro, this uses up as many of the calls in its arguments, and
 * puts the lines that they skipped in doubt. The calls reach from `handlers` to `end`. */
void hidden_handlers_settle(struct located_call *handlers, const struct located_call *end,
                            const struct mapped_file *main, const struct source_lines *text);

#endif
