/* What is done with the files of counts, whatever their format. */
#ifndef TOOL_STORE_STORE_H
#define TOOL_STORE_STORE_H

#include "tool/store/cleaning.h"

/* Paths of the files whose counts had yet to reach the standard files. */
struct recovery {
    struct list recovered, live;
};

/* llvm/ and gcov/ each answer these calls, and leave out the files that they cannot use with
 * inventory_skip. */
struct stored_format {
    const char *compiler; /* whose data it is, for messages */

    /* The inventory's files of this format. */
    struct list (*find)(const struct inventory *data);

    /* Waits until writers that are certain to end have let go of those files. */
    void (*await_exits)(const struct inventory *data);

    /* Brings what dead processes left into the standard files. With `name_failures`, what cannot
     * be brought in is skipped; otherwise later calls read it where it is. NULL if never needed. */
    void (*recover)(struct inventory *data, bool name_failures, struct recovery *recovery);

    /* Copies the counts into a folder, and returns how many files that made. Sets `live` if some
     * are of a running process. */
    size_t (*snapshot)(struct inventory *data, const char *folder, bool *live);

    /* Writes what -fprofile-use takes at or in `output`, and returns its path. Fails as
     * inventory_require_usable does, before anything is written. */
    const char *(*merge)(struct inventory *data, const char *output, bool strict);

    void (*clean)(struct cleaning *cleaning);
};

extern const struct stored_format llvm_format, gcov_format;

/* The files under the options' paths, once the writers that are exiting have let go. */
struct inventory store_find(const struct data_options *options);

/* These make the call of that name for each format. */
struct recovery store_recover(struct inventory *data, bool name_failures);
size_t store_snapshot(struct inventory *data, const char *folder, bool *live);
void store_clean(struct cleaning *cleaning);

/* Fails if the data is of several, since no compiler takes that. */
const struct stored_format *store_only_format(const struct inventory *data);

#endif
