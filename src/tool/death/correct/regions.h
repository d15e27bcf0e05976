/* The compiler derives most counts on the rule that whatever starts also ends. This takes back what
 * that rule added for a call that was left unfinished. docs/internals.md has the method. */
#ifndef TOOL_DEATH_CORRECT_REGIONS_H
#define TOOL_DEATH_CORRECT_REGIONS_H

#include "tool/model/coverage.h"
#include "tool/read/covmap/function_map.h"
#include "tool/source/source_lines.h"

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
};

/* Corrects a counted map, which has only this use afterwards. Each call's count is lowered by as
 * much as this instance of the function can have had. */
void regions_correct(struct function_map *map, struct located_call **calls, size_t count,
                     const struct source_lines *text);

#endif
