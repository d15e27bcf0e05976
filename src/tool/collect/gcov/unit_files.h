/* What there is to read of one unit. */
#ifndef TOOL_COLLECT_GCOV_UNIT_FILES_H
#define TOOL_COLLECT_GCOV_UNIT_FILES_H

#include "tool/death/correct/corrections.h"
#include "tool/source/text_cache.h"

struct unit_files {
    const char *gcno;
    struct bytes notes;
    struct bytes counts; /* has passed gcda_check, or is empty if the unit never ran */
    bool is_unsteady;    /* the counts are not all of runs that have ended and been folded */
    bool has_raced;
    bool has_unfinished_runs; /* abrupt or live ones */
    struct corrections *corrections;
    struct text_cache *texts;
    struct list built_files;             /* among which the modules that ran may be */
    bool has_main, has_lines_past_limit; /* results */
    bool lacks_main_source;              /* it has `main`, whose source has been removed */
    bool is_stale;                       /* the counts are of another build than the notes */
};

#endif
