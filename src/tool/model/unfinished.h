/* What the calls of a run that ended at an unknown place, or that is still going, could account
 * for. Each of its threads may have one call under way in each function, and any number in a
 * function that may call itself. */
#ifndef TOOL_MODEL_UNFINISHED_H
#define TOOL_MODEL_UNFINISHED_H

#include "tool/model/coverage.h"

/* Takes a finished coverage, before a diff has narrowed it. Afterwards a line is marked as unproved
 * only if such calls could account for all of its count. */
void unfinished_bound(struct coverage *coverage);

/* How many of a source's covered rows they could account for. */
size_t unfinished_count(const struct coverage *coverage, const struct source *source,
                        enum measure measure);

#endif
