/* LLVM profiles, sorted by the build of the program or library that wrote them. */
#ifndef TOOL_STORE_LLVM_MODULES_H
#define TOOL_STORE_LLVM_MODULES_H

#include "base/map.h"
#include "tool/model/runs.h"
#include "tool/read/profraw/profile.h"
#include "tool/store/inventory.h"

/* Where one of a module's segments is. */
struct piece {
    const char *path;
    size_t offset, size;
    uint64_t creator;
    bool alone; /* the file holds nothing of another module's */
};

struct module {
    struct segment sample; /* the first one met, in memory of its own */
    int major;             /* of its clang; 0 if unknown */
    struct piece *pieces;
    size_t piece_count;
    struct runs runs;
    uint64_t flags; /* of all its segments' notes together */
    uint64_t *sums; /* of all pieces' counters, where one that only marks is 0 or 1; NULL for PGO */
    unsigned char *bits;     /* of all pieces' bitmaps */
    struct call_slot *calls; /* of all pieces' tables, in the order of their keys */
    size_t call_count;
    uint64_t corrected_runs;
    bool has_call_gaps; /* calls may have been left that no table has */
    size_t twin;        /* 1 more than the index of an earlier module with its signature, or 0 */
};

struct modules {
    struct module *items;
    size_t count;
    struct map by_signature; /* 1 more than the index of the latest */
};

/* Skips the files that are not whole profiles. */
struct modules modules_read(struct inventory *inventory, struct list paths);

/* A snapshot's copies of the segments that `present` has. The rest are of files that have been
 * removed or replaced since, or that were not asked for. */
struct modules modules_read_earlier(struct inventory *snapshot, struct modules present);

/* Takes the calls of an earlier reading away from the module's. */
void module_subtract_calls(struct module *now, const struct module *then);

/* NULL if no module has that segment's build. */
struct module *modules_find(struct modules modules, const struct segment *segment);

/* A copy in the arena, with the counts of this moment. Fails if the file has been replaced. */
struct segment module_load(const struct module *module, const struct piece *piece);

#endif
