/* Narrows a finished coverage to the lines of a diff. */
#ifndef TOOL_MODEL_CHANGES_H
#define TOOL_MODEL_CHANGES_H

#include "tool/model/diff_paths.h"

/* Sources in which no line is left go. */
void changes_apply(struct coverage *coverage, const struct diff *diff, struct diff_base base);

static inline bool source_is_in_diff(const struct source *source, uint32_t line)
{
    return source->in_diff && line <= source->last_in_diff && source->in_diff[line];
}

#endif
