/* What a run has to have run, for a change to a source to affect it. */
#ifndef TOOL_MODEL_REACH_H
#define TOOL_MODEL_REACH_H

#include "tool/model/diff.h"
#include "tool/model/source.h"

enum {
    LARGEST_SOURCE = 1 << 30
};

/* One edit within a function. Lines are those of the old text. */
struct touch {
    uint32_t function_first, function_last;
    uint32_t *lines; /* if there are any, only a run of one of these is affected */
    size_t count;
};

/* In the arena. */
struct reach {
    const char *problem; /* why the change could affect any run, or NULL */
    struct bytes old_text;
    struct touch *touches;
    size_t count;
};

struct reach reach_of(const char *path, const struct changed_file *change);

/* Takes the settled lines of the functions that ran. */
bool reach_affects(const struct reach *reach, const struct source *ran);

#endif
