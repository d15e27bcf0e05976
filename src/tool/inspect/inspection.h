/* What a program or library will do with its counts, told from its file alone. */
#ifndef TOOL_INSPECT_INSPECTION_H
#define TOOL_INSPECT_INSPECTION_H

#include "binary/object.h"

#define REBUILD "build it with 'profcc -fprofile-continuous'"

struct inspection {
    bool instrumented, continuous;
    const char *mechanism; /* relocate, remap, snapshot or none */
    const char *runtime;   /* profcc, toolchain or none */
    const char *compiler;  /* with its version if that is known; NULL if not instrumented */
    const char *writes;    /* a name pattern, or the folder of its .gcda files; NULL if unknown */
    const char *threads;   /* per-thread, atomic or shared; NULL if the file does not tell */
    const char *variable;  /* of the environment, which changes that */
    const char *reason;
};

/* It trusts nothing, and its result does not point into the file. */
struct inspection inspect_binary(const struct object *object);

/* The rest is for the formats' parts of that. */
struct binary {
    const struct object *object;
    struct symbols symbols;
};

/* False if the binary has no counters of that format. */
bool llvm_inspect_binary(const struct binary *binary, struct inspection *result);
bool gcov_inspect_binary(const struct binary *binary, struct inspection *result);

/* The symbol that defines a C name, or NULL. */
const struct symbol *binary_symbol(const struct binary *binary, const char *name);

/* The next whole string that has `part` in it, or NULL. Moves `rest` past it. */
const char *binary_next_string(struct bytes *rest, const char *part);

/* How the threads of code that was compiled as atomic count. */
const char *binary_atomic_threads(const struct binary *binary);

/* The compiler that profcc's runtime of that kind serves in the file; NULL if there is none. */
const char *binary_runtime(struct bytes file, const char *kind);

#endif
