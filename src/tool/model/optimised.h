/* gcc optimises a little before it adds counters, so some code that may have run has no line, or
 * has only the counters of a copy that nothing calls. */
#ifndef TOOL_MODEL_OPTIMISED_H
#define TOOL_MODEL_OPTIMISED_H

#include "tool/model/source.h"
#include "tool/source/source_lines.h"

/* Makes such lines of a settled source uncertain, and adds those that it lacks. */
void optimised_doubt(struct source *source, const struct source_lines *text);

#endif
