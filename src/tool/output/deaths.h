/* Where runs ended, for people. */
#ifndef TOOL_OUTPUT_DEATHS_H
#define TOOL_OUTPUT_DEATHS_H

#include "tool/model/coverage.h"

#include <stdio.h>

/* Whether a signal ended it, and not a call of its own. */
bool death_is_crash(const struct run_end *end);

/* The innermost frame in a source of the report, or else the innermost. */
const struct frame *death_frame(const struct coverage *coverage, const struct thread_end *thread);

/* The ends that have one cause and one place, whatever led there. */
struct death_group {
    const struct run_end **ends;
    size_t end_count;
    const struct frame *frame;
    uint64_t runs;
};

struct death_groups {
    struct death_group *items;
    size_t count, crash_count;
};

/* In the arena. Faults come first, then other signals, then calls such as _exit. A run that went
 * through `exit` has ended normally, and is in none. */
struct death_groups deaths_group(const struct coverage *coverage);

/* "2 runs ended by SIGSEGV" */
const char *death_summary(const struct death_group *group);

void deaths_print(FILE *out, const struct coverage *coverage);

/* For each line up to `last`, in the arena: the signals that ended runs there, or NULL. */
const char **deaths_by_line(const struct coverage *coverage, const struct source *source,
                            size_t last);

#endif
