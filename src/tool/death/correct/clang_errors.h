/* Finds by how much one unfinished call has raised the count of each of clang's regions. */
#ifndef TOOL_DEATH_CORRECT_CLANG_ERRORS_H
#define TOOL_DEATH_CORRECT_CLANG_ERRORS_H

#include "tool/death/correct/call_site.h"
#include "tool/death/correct/region_entries.h"

/* Sets the entries' errors for a call that has got as far as `place`. Returns the region of the
 * call, or NULL. */
const struct entry *clang_errors_find(struct work *work, struct located_call *call, uint64_t place);

#endif
