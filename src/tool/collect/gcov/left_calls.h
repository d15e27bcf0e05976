/* Gives the calls that the runtime has recorded in a .gcda to the functions of its .gcno. */
#ifndef TOOL_COLLECT_GCOV_LEFT_CALLS_H
#define TOOL_COLLECT_GCOV_LEFT_CALLS_H

#include "tool/collect/gcov/unit_files.h"
#include "tool/death/correct/left_flows.h"

/* One for each of the functions, in the arena; NULL if the file has no calls. */
struct left_calls *left_calls_of_unit(struct coverage *coverage, const struct notes *notes,
                                      const struct unit_files *files);

#endif
