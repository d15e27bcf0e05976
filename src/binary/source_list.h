/* What the driver adds to the end of a .gcno, or of a program of Rust: which text each source had.
 * It follows an end mark, at which every other reader of a .gcno stops. docs/formats.md has the
 * layout. */
#ifndef BINARY_SOURCE_LIST_H
#define BINARY_SOURCE_LIST_H

#include "base/text.h"

enum {
    DIGEST_OF_NO_TEXT = 0
};

/* In the arena. */
struct source_list {
    bool is_present;
    bool is_optimised;    /* by gcc, which then inlines some functions before it counts them */
    bool keeps_functions; /* it has been told not to */
    bool is_filtered;     /* the command has left some files without counters */
    struct listed_source {
        const char *name; /* as the compiler has it */
        uint64_t digest;  /* md5_prefix of its bytes */
    } *items;
    size_t count;
    struct list include_folders;
};

/* Takes the list off the end of the file, if it has one. False if that is damaged. */
bool source_list_take(struct bytes *file, struct source_list *list);
struct bytes source_list_write(const struct source_list *list);

#endif
