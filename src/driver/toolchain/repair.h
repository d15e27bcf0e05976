/* Makes clang's instrumented COFF objects fit for GNU ld. */
#ifndef DRIVER_TOOLCHAIN_REPAIR_H
#define DRIVER_TOOLCHAIN_REPAIR_H

#include "base/text.h"

/* A repaired copy, or `file` itself if it has no profile sections. `name` is for messages. */
struct bytes repair_object(struct bytes file, const char *name);

#endif
