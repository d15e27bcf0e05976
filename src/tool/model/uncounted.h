/* Rust code that rustc gives no counters, though it may have run. */
#ifndef TOOL_MODEL_UNCOUNTED_H
#define TOOL_MODEL_UNCOUNTED_H

#include "tool/model/source.h"
#include "tool/source/source_lines.h"

/* Adds such lines to a settled source, as uncertain ones. */
void uncounted_add(struct source *source, const struct source_lines *text);

#endif
