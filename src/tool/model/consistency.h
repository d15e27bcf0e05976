/* Makes a settled source's lines, branches and functions agree with each other. */
#ifndef TOOL_MODEL_CONSISTENCY_H
#define TOOL_MODEL_CONSISTENCY_H

#include "tool/model/coverage.h"

/* Adds a tracefile's branches to those that a compiler's data has on the same line, if they are
 * just as many. */
void consistency_join_branches(struct source *source);

/* A call that was under way at a kill, a reset or a snapshot can leave a function or its first
 * line at 0 while the other proves that it ran. Such a count becomes 1. A line that did not run
 * takes no branch, although clang counts one for a case label each time the switch goes elsewhere.
 */
void consistency_restore(struct source *source);

/* Marks each line whose whole count is in doubt, and takes it for missed. */
void consistency_mark_uncertain(struct source *source);

#endif
