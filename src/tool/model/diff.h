/* Reads a unified diff for the lines that it adds or changes. It trusts nothing. */
#ifndef TOOL_MODEL_DIFF_H
#define TOOL_MODEL_DIFF_H

#include "base/text.h"

enum {
    DIFF_LAST_LINE = 1 << 24
};

struct changed_file {
    const char *name, *old_name; /* as the diff has them; NULL for a version that does not exist */
    uint32_t *lines;             /* that the new version gains */
    size_t count;
    struct edit {
        struct edit_side {
            uint32_t first; /* with no lines, the one after the place */
            struct bytes *lines;
            size_t count;
        } sides[2]; /* the old and the new */
    } *edits;
    size_t edit_count;
    bool is_new;    /* all of it, whatever `lines` has */
    bool is_opaque; /* its changes are not shown, as those of a binary file or a submodule */
    bool is_link;
};

/* In the arena. */
struct diff {
    struct changed_file *files;
    size_t count;
    struct list submodules; /* whose changes it only sums up; their names have no prefix */
    size_t prefix_bytes; /* so many at least are no part of a new name, such as the "b" of "b/" */
    bool lacks_prefixes; /* git's header has shown one name twice */
};

/* Adds to `diff`. Returns NULL, or "LINE: problem". */
const char *diff_read(struct bytes text, struct diff *diff);

#endif
