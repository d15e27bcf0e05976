/* What only LLVM's API needs from the C library. No other part of the runtime links this. */
#ifndef RUNTIME_LIBC_H
#define RUNTIME_LIBC_H

#include "runtime/text.h"

/* A path to the file that a FILE has open. */
void pcc_stream_path(struct pcc_text *path, void *stream);

/* A copy that the program may free. */
char *pcc_duplicate(const char *text);

#endif
