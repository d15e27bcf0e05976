/* The files built into the driver: the target table and the runtime's source. */
#ifndef DRIVER_STORAGE_EMBEDDED_H
#define DRIVER_STORAGE_EMBEDDED_H

#include "base/text.h"

struct embedded_file {
    const char *path; /* relative to the top of the source tree */
    struct bytes content;
};

enum {
    EMBEDDED_TARGETS,
    EMBEDDED_SOURCE_LIST,
    EMBEDDED_FIRST_SOURCE
};

/* Ends with a NULL path. */
extern const struct embedded_file embedded_files[];

/* Of all their contents. */
extern const uint64_t embedded_digest;

#endif
