/* Runs other programs, such as llvm-profdata and git, and keeps their two streams apart. */
#ifndef TOOL_SYSTEM_SUBPROCESS_H
#define TOOL_SYSTEM_SUBPROCESS_H

#include "base/text.h"

struct outcome {
    int status;
    struct buffer output;
    const char *errors; /* less the last line break */
};

struct outcome subprocess_try(struct list command);

/* Fails, in the program's own words, unless it succeeds. */
struct outcome subprocess_run(struct list command);

#endif
