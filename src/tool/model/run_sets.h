/* Which named runs ran each line. */
#ifndef TOOL_MODEL_RUN_SETS_H
#define TOOL_MODEL_RUN_SETS_H

#include "tool/model/coverage.h"

/* On the heap. Only `coverage` and `capacity` are set at first. */
struct run_sets {
    const struct coverage *coverage; /* finished */
    size_t capacity;                 /* how many runs may be added */
    const char **names;
    size_t count;
    struct map by_path; /* a set for each of a source's lines, with a bit for each run */
};

/* The run's lines are settled. */
void run_sets_add(struct run_sets *sets, const char *name, const struct coverage *run);

/* The set of the source's line with that index; empty if no run has run anything in the source. */
struct bytes run_sets_of(const struct run_sets *sets, const struct source *source, size_t index);

#endif
