/* The functions of a .gcno, with the lines of their blocks. It trusts nothing. Results point into
 * the file or the arena. */
#ifndef TOOL_GCOV_NOTES_H
#define TOOL_GCOV_NOTES_H

#include "base/text.h"
#include "format/flow.h"

struct noted_function {
    uint32_t identity, checksums[2];
    bool is_made_up; /* by the compiler */
    const char *name, *file;
    uint32_t first_line, last_line;
    struct gcov_reader body; /* at its first record, and ending after its last */
};

struct notes {
    uint32_t version, stamp;
    const char *folder; /* the compiler's, or "" */
    struct noted_function *functions;
    size_t count;
};

/* Without functions if the file is not a .gcno of this machine's byte order. */
struct notes notes_read(struct bytes file);

struct block_line {
    uint32_t block, line;
    const char *file;
    bool
        is_last; /* in its block and file. gcov gives such a line the block's branches and loops. */
};

/* In the order of the blocks, and of the lines within each. */
struct block_lines {
    struct block_line *items;
    size_t count;
};

struct block_lines notes_lines(const struct noted_function *function);

#endif
