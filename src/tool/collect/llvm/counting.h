/* Adds the functions of one binary to a coverage, from their mappings and their counters. */
#ifndef TOOL_COLLECT_LLVM_COUNTING_H
#define TOOL_COLLECT_LLVM_COUNTING_H

#include "tool/collect/llvm/coroutines.h"
#include "tool/collect/llvm/lines.h"
#include "tool/death/correct/try_blocks.h"
#include "tool/read/covmap/vectors.h"

struct counting {
    struct coverage *coverage;
    struct build *build;
    uint32_t threads; /* as in a source */
    bool only_marks;  /* the counters say whether code ran, and not how often */
    bool has_raced;
    struct bodies bodies;
    struct coroutines coroutines;
    struct try_context corrector; /* with the module's unfinished calls; its source changes */
    struct text_cache *texts;
    struct map sources; /* by the addresses of their names */
};

/* All zeroed for a function that has no record. */
struct function_counts {
    const uint64_t *counters;
    size_t count;
    struct bitmap bitmap;
};

struct counting counting_start(struct coverage *coverage, struct text_cache *texts,
                               struct build *build);

/* Whether it has code in a source that the selection wants. */
bool counting_wants(struct counting *counting, const struct mapped_function *function);

/* Where there are unfinished calls, every function goes through this before any is added. */
void counting_place_calls(struct counting *counting, const struct mapped_function *function);

/* False if the mapping is damaged, or does not fit the counters. */
bool counting_add(struct counting *counting, const struct mapped_function *function,
                  const char *name, struct function_counts counts);
void counting_finish(struct counting *counting);

#endif
