/* Reads a unified diff for the lines that it adds or changes. It trusts nothing. */
#ifndef TOOL_MODEL_DIFF_H
#define TOOL_MODEL_DIFF_H

#include "base/text.h"

enum {
    DIFF_LAST_LINE = 1 << 24
};

struct changed_file {
    const char *name; /* of its new version, as the diff has it */
    uint32_t *lines;  /* in that version */
    size_t count;
    bool is_new; /* all of it, whatever `lines` has */
};

/* In the arena. */
struct diff {
    struct changed_file *files;
    size_t count;
    bool has_prefixes; /* git has put a folder such as "b/" before each name */
};

/* Returns NULL, or "LINE: problem". */
const char *diff_read(struct bytes text, struct diff *diff);

#endif
