#ifndef TOOL_DEATH_CORRECT_CALL_SITE_H
#define TOOL_DEATH_CORRECT_CALL_SITE_H

#include "tool/model/coverage.h"

/* The calls that were left unfinished at one place in a source. */
struct located_call {
    struct source *source;
    uint64_t place;
    bool is_running;
    int64_t count;   /* negative for those that a forked child went on with */
    int64_t handled; /* how often a handler has started here */

    /* Found while the calls are matched with functions. */
    uint64_t home;       /* the start of the innermost function that holds it, or 0 */
    uint64_t next_start; /* of the first function after it, or 0 */
    uint32_t last_line;  /* of that function */
    uint32_t instances;  /* of that function */
    bool is_in_mapped_file, is_guess;
    bool is_in_try_of_macro; /* the macro that it is an argument of has caught something */
};

#endif
