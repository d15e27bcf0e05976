/* The compiler derives most counts on the rule that whatever starts also ends. This takes back what
 * that rule added for a call that was left unfinished. docs/internals.md has the method. */
#ifndef TOOL_DEATH_CORRECT_REGIONS_H
#define TOOL_DEATH_CORRECT_REGIONS_H

#include "tool/death/correct/call_site.h"
#include "tool/read/covmap/function_map.h"
#include "tool/source/source_lines.h"

/* Corrects a counted map, which has only this use afterwards. Each call's count is lowered by as
 * much as this instance of the function can have had. */
void regions_correct(struct function_map *map, struct located_call **calls, size_t count,
                     const struct source_lines *text);

#endif
