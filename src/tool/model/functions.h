/* Makes one function of all that was compiled from one definition. */
#ifndef TOOL_MODEL_FUNCTIONS_H
#define TOOL_MODEL_FUNCTIONS_H

#include "tool/model/coverage.h"
#include "tool/source/source_lines.h"

/* Leaves settled functions with names that differ. A function that no build has compiled gets its
 * lines here, at 0. */
void functions_unify(struct source *source, const struct source_lines *text);

/* For people. A template is named as one. */
const char *function_title(const struct function *function);

/* For programs. That of a template is an instance's, and of one that ran if any did. */
const char *function_symbol(const struct function *function);

#endif
