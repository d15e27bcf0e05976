/* Asks a compiler what it is and what it builds for. Answers are cached. */
#ifndef DRIVER_TARGET_PROBE_H
#define DRIVER_TARGET_PROBE_H

#include "driver/command/options.h"
#include "driver/target/table.h"

struct compiler {
    const char *path;
    enum syntax syntax;
    struct list target_flags;
    uint64_t key; /* changes with the compiler's files, the flags and the environment */

    bool known; /* false if it is of no family */
    enum family family;
    int major; /* 0 if no compiler was asked */
    const char *version;
    const char *triple;
    int raw_format;    /* of the profiles that this clang's tools read; 0 if it would not say */
    bool wide_atomics; /* the target adds to eight bytes atomically without a library */
};

enum linker_kind {
    LINKER_UNKNOWN,
    LINKER_BFD,
    LINKER_GOLD,
    LINKER_LLD,
    LINKER_MOLD
};

struct linker {
    enum linker_kind kind;
    const char *path; /* as clang runs it; NULL with gcc */
};

/* Fills in the rest from path, syntax and target_flags. Returns NULL, or why it could not. */
const char *probe_compiler(struct compiler *compiler);

/* `choice` holds the user's -fuse-ld and --ld-path flags. */
struct linker probe_linker(const struct compiler *compiler, struct list choice);

/* The start of a command that runs the compiler for its target, in GNU syntax. */
struct list compiler_command(const struct compiler *compiler);

#endif
