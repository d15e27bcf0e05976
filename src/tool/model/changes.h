/* Narrows a finished coverage to the lines of a diff. */
#ifndef TOOL_MODEL_CHANGES_H
#define TOOL_MODEL_CHANGES_H

#include "tool/model/coverage.h"
#include "tool/model/diff.h"

/* The diff's names start at `folder`. If that is NULL, it is the root or the current folder, or one
 * above: whichever has most of the files. Sources in which no line is left go. */
void changes_apply(struct coverage *coverage, const struct diff *diff, const char *folder);

static inline bool source_is_in_diff(const struct source *source, uint32_t line)
{
    return source->in_diff && line <= source->last_in_diff && source->in_diff[line];
}

#endif
