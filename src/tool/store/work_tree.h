/* Asks git what has changed. */
#ifndef TOOL_STORE_WORK_TREE_H
#define TOOL_STORE_WORK_TREE_H

#include "tool/model/diff_paths.h"

/* What the work tree around `folder` and its submodules have gained since its branch left `base`,
 * with the files that git neither tracks nor ignores. Failure is fatal. */
struct diff_base work_tree_diff(const char *folder, const char *base, struct diff *diff);

#endif
