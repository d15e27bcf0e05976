/* Finds the files that the names of a diff stand for. */
#ifndef TOOL_MODEL_DIFF_PATHS_H
#define TOOL_MODEL_DIFF_PATHS_H

#include "tool/model/coverage.h"
#include "tool/model/diff.h"

struct diff_base {
    const char *folder;
    size_t prefix_bytes;
    bool strips_folder; /* each name's first, whatever that is */
};

/* The names start at the root or the current folder, or at one above, and may have a prefix:
 * whichever finds the most of the files. */
struct diff_base diff_base_guess(const struct coverage *coverage, const struct diff *diff);

/* Absolute, with links resolved. */
const char *diff_path(struct diff_base base, const char *name);

/* Whether the name itself is that of a symbolic link. */
bool diff_names_link(struct diff_base base, const char *name);

#endif
