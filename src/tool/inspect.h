/* What a program or library will do with its counts, told from its file alone. */
#ifndef TOOL_INSPECT_H
#define TOOL_INSPECT_H

#include "binary/object.h"

struct inspection {
    bool instrumented, continuous;
    const char *mechanism; /* relocate, remap, snapshot or none */
    const char *runtime;   /* profcc, toolchain or none */
    const char *compiler;  /* with its version if that is known; NULL if not instrumented */
    const char *writes;    /* a name pattern, or the folder of its .gcda files; NULL if unknown */
    const char *reason;
};

/* Trusts nothing. The result does not point into the file. */
struct inspection inspect(const struct object *object);

#endif
