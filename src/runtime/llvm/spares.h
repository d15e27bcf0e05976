/* Segments claimed ahead of time, for the children that a process forks after it has given up its
 * access to files. Without one, such a child would have to share its parent's counters. */
#ifndef RUNTIME_LLVM_SPARES_H
#define RUNTIME_LLVM_SPARES_H

#include "runtime/llvm/claim.h"

void pcc_spares_reserve(struct claim *claim);
size_t pcc_spares_count(void);

/* A mapped segment that is now this process's, or NULL. */
char *pcc_spares_take(void);

void pcc_spares_free(void);

#endif
