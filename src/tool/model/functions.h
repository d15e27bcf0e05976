/* Makes one function of all that was compiled from one definition. */
#ifndef TOOL_MODEL_FUNCTIONS_H
#define TOOL_MODEL_FUNCTIONS_H

#include "tool/model/coverage.h"
#include "tool/source/source_lines.h"

/* Leaves settled functions with names that differ. A function that no build has compiled gets its
 * lines here, at 0. */
void functions_unify(struct source *source, const struct source_lines *text);

#endif
