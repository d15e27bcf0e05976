/* Works out a unit's counts without gcov. For clang's they are those of llvm-cov gcov. For gcc's,
 * this only serves to tell which lines ran.
 */
#ifndef TOOL_GCOV_GRAPH_COUNTS_H
#define TOOL_GCOV_GRAPH_COUNTS_H

#include "base/map.h"
#include "tool/model/coverage.h"

struct graph_unit {
    const char *gcno;
    struct bytes notes, counts; /* the second is empty if the unit never ran */
    const struct map *rows;     /* as in amendments.h */
    bool has_main;              /* a result */
};

#define GRAPH_COUNTS_STALE                                                                         \
    "it is stale: its .gcno is of another build; 'profcc-data clean' removes it"

/* Returns NULL, or why the two files do not fit; nothing has been added then. */
const char *graph_counts_add(struct coverage *coverage, struct graph_unit *unit);

#endif
