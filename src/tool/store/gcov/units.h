/* gcc's counts for each object file: its .gcda, plus what journals have not yet added to it.
 * Nothing is written or locked, and a count that is being folded meanwhile is seen once. */
#ifndef TOOL_STORE_GCOV_UNITS_H
#define TOOL_STORE_GCOV_UNITS_H

#include "tool/model/runs.h"
#include "tool/store/inventory.h"

struct unit {
    const char *path;    /* of its .gcda, which may not exist yet */
    struct bytes counts; /* has passed gcda_check */
    bool as_on_disk, has_raced;
    struct runs runs;
    uint64_t origin; /* as in struct pcc_history */
};

struct units {
    struct unit *items;
    size_t count;
};

/* Skips what is damaged or stale. */
struct units units_read(struct inventory *inventory);

/* The .gcda alone; NULL, or what is wrong with it. A missing or empty one gives no counts. */
const char *unit_read_file(struct unit *unit);

/* One name for a .gcda, however it was reached. */
const char *unit_path(const char *path);

#endif
