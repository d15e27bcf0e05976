/* The last step in making a coverage, which holds it against the sources. */
#ifndef TOOL_MODEL_FINISH_H
#define TOOL_MODEL_FINISH_H

#include "tool/model/coverage.h"
#include "tool/source/text_cache.h"

/* `idle` has the code that never ran. What the coverage lacks of that is added with `all`, and
 * otherwise only counted. Afterwards the sources are sorted, and each has a line at least. */
void coverage_finish(struct coverage *coverage, struct coverage *idle, bool all,
                     const struct text_cache *texts);

#endif
