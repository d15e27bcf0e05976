/* Raw profiles into indexed ones, through llvm-profdata. One bad file costs only its own counts. */
#ifndef TOOL_STORE_LLVM_INDEXING_H
#define TOOL_STORE_LLVM_INDEXING_H

#include "tool/store/llvm/modules.h"

/* A raw profile to merge, and the user's file that it stands for. */
struct input {
    const char *path, *origin;
};

struct inputs {
    struct input *items;
    size_t count;
};

/* Adds the module's segments. Those that share a file with other modules are copied out. */
void indexing_add_module(struct inputs *inputs, const struct module *module);

/* A scratch file with the sum of the inputs that llvm-profdata accepts; NULL if it accepts none.
 * The others are skipped. */
const char *indexing_merge(struct inventory *inventory, const char *profdata, struct inputs inputs);

/* The sum of indexed profiles, or NULL if there are none. */
const char *indexing_join(const char *profdata, struct list parts);

#endif
