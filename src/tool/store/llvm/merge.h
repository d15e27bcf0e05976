/* Makes one indexed profile of all raw ones. */
#ifndef TOOL_STORE_LLVM_MERGE_H
#define TOOL_STORE_LLVM_MERGE_H

#include "tool/store/inventory.h"

const char *llvm_merge(struct inventory *data, const char *output, bool strict);

#endif
