/* Finds the very build that wrote a profile. Another build would give counts to the wrong lines. */
#ifndef TOOL_LLVM_BINARIES_H
#define TOOL_LLVM_BINARIES_H

#include "tool/llvm/modules.h"

/* One path for each module. Where there is none that llvm-cov can use, it is NULL and the module's
 * profiles are skipped. Fails if a binary that is named, or in its place, fits no profile. */
const char **binaries_find(struct inventory *inventory, struct modules modules);

#endif
