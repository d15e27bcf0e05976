/* Static libraries in the common `ar` format. */
#ifndef BINARY_ARCHIVE_H
#define BINARY_ARCHIVE_H

#include "base/text.h"

struct member {
    const char *name;
    struct bytes content; /* empty in a thin archive, where the name is a path to it */
};

struct archive {
    struct member *members;
    size_t count;
    bool thin;
    struct bytes index; /* the symbol index, if it is of the GNU and Microsoft kind */
};

/* False if the bytes are no archive. Reading stops at the first damaged header. */
bool archive_read(struct bytes file, struct archive *archive);

/* An archive of ELF or COFF members, with the symbol index that linkers need. */
struct bytes archive_write(const struct archive *archive);

#endif
