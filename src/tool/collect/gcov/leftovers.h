/* Recognises the counts that a source leaves behind when it is removed from a project. */
#ifndef TOOL_COLLECT_GCOV_LEFTOVERS_H
#define TOOL_COLLECT_GCOV_LEFTOVERS_H

#include "tool/collect/collect.h"

/* Whether the unit's sources were there at its compile and one has gone since, while programs were
 * found and none has its code. */
bool leftover_is_unit(const struct report_data *report, const char *gcda, const char *gcno);

/* The same for a unit that has no counts, whether or not an old program has its code. */
bool leftover_is_idle(const struct coverage *coverage, const char *gcno);

#endif
