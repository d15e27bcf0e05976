/* What ran, by source file: the same for either compiler. */
#ifndef TOOL_MODEL_COVERAGE_H
#define TOOL_MODEL_COVERAGE_H

#include "tool/model/filter.h"
#include "tool/model/path_map.h"
#include "tool/model/runs.h"

/* Compilers derive some counts by subtraction. One this large is negative, and has wrapped. */
#define WRAPPED_COUNT (UINT64_C(1) << 62)

enum item_kind {
    ITEM_LINE,
    ITEM_FUNCTION,
    ITEM_BRANCH,
    ITEM_KINDS
};

struct item {
    uint32_t line;
    uint32_t index;   /* of a branch, among those of its line */
    const char *name; /* of a function; else "" */
    uint64_t count;
};

struct items {
    struct item *items;
    size_t count;
};

struct source {
    const char *path; /* absolute, and where it is now */
    struct items kinds[ITEM_KINDS];
    bool missing, changed; /* since some of its counts' code was built */
};

struct coverage {
    struct filter filter;
    struct path_map path_map;
    struct source *sources; /* sorted, as are their items, and on the heap */
    const char **paths;     /* of those */
    size_t count;
    struct source *records; /* in the arena, until they are committed */
    size_t record_count;
    size_t left_out;    /* records that the filter did not let through */
    size_t corrections; /* counts that had wrapped */
    struct list raced;  /* the modules whose counters threads or processes shared without atomics */
    struct runs of_programs, of_any_part;
};

/* Starts a record for a source, by the path that the compiler saw. NULL if it is not wanted.
 * The pointer lasts until the next call. `built` is a file that the build made of it. */
struct source *coverage_add_source(struct coverage *coverage, const char *path, const char *built);
void source_add(struct source *source, enum item_kind kind, struct item item);

/* A process is counted in each of its modules and units, but only one of those has `main`. */
void coverage_add_runs(struct coverage *coverage, struct runs runs, bool is_program);
struct runs coverage_runs(const struct coverage *coverage);

/* Adds the records to the sources, with wrapped counts as 0. Their memory can then be released,
 * which keeps a header that a thousand units include from being held a thousand times. */
void coverage_commit(struct coverage *coverage);

size_t items_covered(struct items items);

#endif
