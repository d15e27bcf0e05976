/* Runs gcov on many units, on all cores. clang's units need no gcov. */
#ifndef TOOL_GCOV_ASKING_H
#define TOOL_GCOV_ASKING_H

#include "tool/data/inventory.h"
#include "tool/data/record.h"
#include "tool/gcov/units.h"
#include "tool/model/coverage.h"

/* A unit with its .gcno. One that never ran has no counts. */
struct pair {
    struct unit unit;
    const char *gcno;
    uint32_t version;
    struct map amendments; /* as in amendments.h */
    struct row **rows;     /* that it leads to */
    size_t row_count;
};

/* Rows of one text add up. */
void pair_add_row(struct pair *pair, struct row *row);

struct pairs {
    struct pair *items;
    size_t count;
};

/* Adds the units to the coverage. With `data`, those that gcov cannot read are skipped, and a
 * missing gcov is an error; without, they are left out in silence. Returns the runs of these units
 * alone. */
struct runs gcov_ask(struct coverage *coverage, struct inventory *data, struct pairs all);

#endif
