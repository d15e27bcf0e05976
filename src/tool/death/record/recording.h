/* Turns what the observer has seen of a death into the groups of a record. */
#ifndef TOOL_DEATH_RECORD_RECORDING_H
#define TOOL_DEATH_RECORD_RECORDING_H

#include "tool/death/record/record.h"

/* Each format of counts answers these calls. */
struct recorder {
    /* Whether a mapped file is one that a process counts in. */
    bool (*is_counted_in)(struct bytes file);

    /* Adds the groups of the process, which has not run on since. Returns the one that is to list
     * the death, or NULL. */
    struct group *(*add_death)(struct record *record, const struct death *death);

    /* Whether the file at that path still has those counts. */
    bool (*has_counts)(struct counts_id id);
};

extern const struct recorder llvm_recorder, gcov_recorder;

bool recording_is_counted_in(const char *path);

/* The lines to append to a record, in the arena. */
struct bytes recording_describe(const struct death *death);

bool recording_has_counts(struct counts_id id);

/* For the recorders: the calls at one of a site's positions. */
struct unfinished_call recording_call(const struct unfinished *unfinished, size_t level);

/* For LLVM's counts: adds the calls at some of a site's positions. One without a line gets a
 * symbol. */
void recording_add_places(struct record *record, struct group *group,
                          const struct unfinished *unfinished, size_t first_level,
                          size_t end_level);

#endif
