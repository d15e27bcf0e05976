/* Adds the branches and the conditions of a counted function to a source. */
#ifndef TOOL_COLLECT_LLVM_FORKS_H
#define TOOL_COLLECT_LLVM_FORKS_H

#include "tool/model/source.h"
#include "tool/read/covmap/vectors.h"

struct fork_context {
    const struct function_map *map;
    const struct source_lines *const *texts; /* one for each of its files */
    struct source *source;
    struct bitmap bitmap;
    bool wants_terms;
};

/* Goes through one of the files, and through each macro where it is used. `key` keeps its forks
 * apart from others at the same places. False if a decision is damaged. */
bool forks_add(struct fork_context context, size_t file, uint64_t key);

#endif
