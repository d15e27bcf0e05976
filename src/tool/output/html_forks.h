/* The conditions and branches of a source's lines. */
#ifndef TOOL_OUTPUT_HTML_FORKS_H
#define TOOL_OUTPUT_HTML_FORKS_H

#include "base/text.h"
#include "tool/model/conditions.h"

/* In the arena. */
struct listed_forks {
    const struct source *source;
    struct named_conditions named;
    size_t next;
    const bool *is_named_branch, *is_named_condition;
};

struct listed_forks html_forks_start(const struct source *source);

/* Call for the lines in turn. Returns whether one of its branches or conditions is missed. */
bool html_add_forks(struct buffer *page, struct listed_forks *forks, uint32_t line);

#endif
