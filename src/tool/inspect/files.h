/* The state of the files of counts, which `status` shows. */
#ifndef TOOL_INSPECT_FILES_H
#define TOOL_INSPECT_FILES_H

#include "tool/model/runs.h"
#include "tool/store/inventory.h"

struct file_state {
    const char *path, *kind, *module, *compiler;
    struct runs runs;
    size_t reached, functions;
    size_t more_files; /* that the row sums up, beyond the first */
};

struct file_states {
    struct file_state *items;
    size_t count;
    bool by_module; /* and not by file */
};

/* Each adds the rows of its format. */
void llvm_inspect_files(struct inventory *data, struct file_states *states);
void gcov_inspect_files(struct inventory *data, struct file_states *states);

#endif
