/* Finds the very build that wrote a profile. Another build would give counts to the wrong lines. */
#ifndef TOOL_STORE_LLVM_BINARIES_H
#define TOOL_STORE_LLVM_BINARIES_H

#include "tool/store/llvm/modules.h"

struct binaries {
    const char **paths; /* one for each module, or NULL where there is none */
    struct map files;   /* the set of their identities, on the heap */
};

/* Fails if a binary that is named fits no profile. Those that are found are taken off the list of
 * `others`. */
struct binaries binaries_find(struct inventory *inventory, struct modules modules,
                              struct list *others);

/* Skips the profiles of a module that has none. If its binary has been rebuilt, that joins the list
 * of `idle` ones; without a list, its data is missing. */
void binaries_give_up(const struct binaries *binaries, struct inventory *inventory,
                      const struct module *module, struct list *idle);

/* The module's own part of a universal binary, or all of another. */
struct bytes binary_slice(struct bytes file, const struct module *module);

#endif
