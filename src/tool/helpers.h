/* The compilers' own programs, which interpret the data. A missing one is fatal. */
#ifndef TOOL_HELPERS_H
#define TOOL_HELPERS_H

#include "base/text.h"

/* llvm-profdata or llvm-cov for a raw format. `major` is clang's, or 0 if that is not known. */
const char *helper_for_clang(const char *name, int format, int major);
const char *helper_for_gcc(int major);

/* The first number in what the program says to --version; 0 if it says none. */
int helper_version(const char *path);

struct outcome {
    int status;
    struct buffer output;
    const char *errors; /* less the last line break */
};

struct outcome helper_try(struct list command);

/* Fails, in the helper's own words, unless it succeeds. */
struct outcome helper_run(struct list command);

#endif
