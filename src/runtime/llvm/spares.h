/* Segments claimed ahead of time. They are for the children and threads that a process starts after
 * it has given up its access to files, and for the children of a process with so many modules that
 * claiming a segment for each would slow every fork. */
#ifndef RUNTIME_LLVM_SPARES_H
#define RUNTIME_LLVM_SPARES_H

#include <stddef.h>

/* Makes the number of spares up to `wanted`, within a budget of bytes. */
void pcc_spares_reserve(size_t wanted);
size_t pcc_spares_count(void);

/* A mapped segment that is now this process's, or NULL. */
char *pcc_spares_take(void);

void pcc_spares_free(void);

enum {
    MAX_SPARES = 16
};

#endif
