/* What the verbs ask of a kind of data. llvm/ and gcov/ each answer these calls. */
#ifndef TOOL_DATA_FORMAT_H
#define TOOL_DATA_FORMAT_H

#include "tool/data/cleaning.h"
#include "tool/data/inspection.h"
#include "tool/data/record.h"
#include "tool/model/coverage.h"

#define COUNTS_WENT_DOWN                                                                           \
    "%s has lower counts than the snapshot, so it was removed or reset since; take a new snapshot"

/* A row of `status`. */
struct file_state {
    const char *path, *kind, *module, *compiler;
    struct runs runs;
    size_t reached, functions;
    size_t more_files; /* that the row sums up, beyond the first */
};

struct file_states {
    struct file_state *items;
    size_t count;
    bool by_module; /* and not by file */
};

/* Paths of the files whose counts had yet to reach the standard files. */
struct recovery {
    struct list recovered, live;
};

/* What a report is made from, and what the formats make of it. */
struct report_data {
    struct inventory *data;
    struct inventory *snapshot; /* has the counts to take away, and may be empty */
    struct record deaths;       /* less those of the snapshot */
    struct coverage coverage;
    struct coverage idle; /* the code that was built, and has no data */
    bool wants_idle;      /* in the figures, so that a failure to read it matters */
};

/* Lists a group's deaths in the report. `built` is as in struct origin. */
void report_add_deaths(struct report_data *report, const struct group *group, const char *built);

/* A call leaves out the files that it cannot use, with inventory_skip. */
struct data_format {
    const char *compiler; /* whose data it is, for messages */

    /* The inventory's files of this format. */
    struct list (*find)(const struct inventory *data);

    /* Waits until writers that are certain to end have let go of those files. */
    void (*await_exits)(const struct inventory *data);

    /* Brings what dead processes left into the standard files. With `name_failures`, what cannot
     * be brought in is skipped; otherwise later calls read it where it is. NULL if never needed. */
    void (*recover)(struct inventory *data, bool name_failures, struct recovery *recovery);

    /* False if the binary has no counters of this format. */
    bool (*inspect_binary)(const struct binary *binary, struct inspection *result);
    void (*inspect_files)(struct inventory *data, struct file_states *states);

    /* Copies the counts into a folder, and returns how many files that made. Sets `live` if some
     * are of a running process. */
    size_t (*snapshot)(struct inventory *data, const char *folder, bool *live);

    /* Writes what -fprofile-use takes at or in `output`, and returns its path. Fails as
     * inventory_require_usable does, before anything is written. */
    const char *(*merge)(struct inventory *data, const char *output, bool strict);

    void (*collect)(struct report_data *report);

    /* Whether a mapped file is one that a process counts in. */
    bool (*is_counted_in)(struct bytes file);

    /* Adds the groups that a report needs to correct a process's counts. It has not run on since.
     */
    void (*record_death)(struct record *record, const struct death *death);

    /* Whether a group is of this format, and the file at its path still has its counts. */
    bool (*has_counts_of)(const struct group *group);

    void (*clean)(struct cleaning *cleaning);
};

#endif
