/* Asks git what has changed. */
#ifndef TOOL_STORE_WORK_TREE_H
#define TOOL_STORE_WORK_TREE_H

#include "tool/model/diff.h"

/* What the work tree around `folder` has gained since its branch left `base`, with the files that
 * git neither tracks nor ignores. Returns the folder that the names start at. Failure is fatal. */
const char *work_tree_diff(const char *folder, const char *base, struct diff *diff);

#endif
