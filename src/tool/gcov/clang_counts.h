/* Works out the lines and branches of a unit that clang has instrumented, as llvm-cov gcov would.
 */
#ifndef TOOL_GCOV_CLANG_COUNTS_H
#define TOOL_GCOV_CLANG_COUNTS_H

#include "base/map.h"
#include "tool/model/coverage.h"

struct clang_unit {
    const char *gcno;
    struct bytes notes, counts; /* the second is empty if the unit never ran */
    const struct map *halts;    /* rows, by halt_text */
    bool has_main;              /* a result */
};

#define CLANG_COUNTS_STALE                                                                         \
    "it is stale: its .gcno is of another build; 'profcc-data clean' removes it"

/* Returns NULL, or why the two files do not fit; nothing has been added then. */
const char *clang_counts_add(struct coverage *coverage, struct clang_unit *unit);

#endif
