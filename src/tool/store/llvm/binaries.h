/* Finds the very build that wrote a profile. Another build would give counts to the wrong lines. */
#ifndef TOOL_STORE_LLVM_BINARIES_H
#define TOOL_STORE_LLVM_BINARIES_H

#include "tool/store/llvm/modules.h"

/* One path for each module. Where there is none, it is NULL and the module's profiles are skipped.
 * Fails if a binary that is named, or in its place, fits no profile. Those that are found are taken
 * off the list of `others`. */
const char **binaries_find(struct inventory *inventory, struct modules modules,
                           struct list *others);

/* The module's own part of a universal binary, or all of another. */
struct bytes binary_slice(struct bytes file, const struct module *module);

#endif
