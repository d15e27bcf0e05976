/* The steps of correcting that both formats take: gathering the record's groups for some counts,
 * and judging how many runs that has put right. regions.h and flows.h have the step between. */
#ifndef TOOL_DEATH_CORRECT_CORRECTIONS_H
#define TOOL_DEATH_CORRECT_CORRECTIONS_H

#include "tool/death/record/record.h"
#include "tool/model/coverage.h"

/* For one module or one unit. Starts zeroed. */
struct corrections {
    uint64_t unplaced; /* calls that could not be taken off the counts */
    struct group sum;
    struct record index;
};

/* Also lists the group's deaths in the coverage. `built` is as in struct origin. */
void corrections_add(struct corrections *corrections, const struct group *group,
                     struct coverage *coverage, const char *built);

/* Call after the last of those. */
void corrections_close(struct corrections *corrections);

void corrections_give_up(struct corrections *corrections, int64_t calls);

/* Each call that is left over spoils one run at most. */
uint64_t corrections_uncorrected_runs(const struct corrections *corrections, uint64_t abrupt_runs);

#endif
