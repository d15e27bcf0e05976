/* Code that the compiler gives no counters, though it may have run. */
#ifndef TOOL_MODEL_UNCOUNTED_H
#define TOOL_MODEL_UNCOUNTED_H

#include "tool/model/source.h"
#include "tool/source/source_lines.h"

/* Makes such lines of a settled source uncertain, and adds those that it lacks. */
void uncounted_add(struct source *source, const struct source_lines *text);

#endif
