/* Adds one unit's functions, lines and branches to a coverage. The counts are those that gcov gives
 * for gcc's files, and llvm-cov for clang's. */
#ifndef TOOL_COLLECT_GCOV_UNIT_COUNTS_H
#define TOOL_COLLECT_GCOV_UNIT_COUNTS_H

#include "tool/death/correct/corrections.h"
#include "tool/source/text_cache.h"

struct unit_files {
    const char *gcno;
    struct bytes notes;
    struct bytes counts; /* has passed gcda_check, or is empty if the unit never ran */
    bool is_unsteady;    /* the counts are not all of runs that have ended and been folded */
    bool has_raced;
    struct corrections *corrections;
    struct text_cache *texts;
    struct list built_files;             /* among which the modules that ran may be */
    bool has_main, has_lines_past_limit; /* results */
};

/* Returns NULL, or what is wrong with the two files; nothing has been added then. */
const char *unit_counts_add(struct coverage *coverage, struct unit_files *files);

#endif
