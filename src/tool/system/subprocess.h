/* Finds and runs other programs, such as llvm-cov and gcov. */
#ifndef TOOL_SYSTEM_SUBPROCESS_H
#define TOOL_SYSTEM_SUBPROCESS_H

#include "base/process.h"

#include <stdio.h>

/* Each gives a program's path, or NULL. A variable that names a missing program is fatal. */
const char *program_named_by(const char *variable);
const char *program_numbered(const char *name, int major);
const char *program_in_range(struct list programs, int least_version, int most_version);

/* The first number in what the program says to --version; 0 if it says none. */
int subprocess_version(const char *path);

struct outcome {
    int status;
    struct buffer output;
    const char *errors; /* less the last line break */
};

/* A program that runs beside this one. Its output goes to a file, so it never has to wait. */
struct subprocess {
    struct child child;
    const char *program;
    FILE *output, *errors;
};

struct subprocess subprocess_start(struct list command);

/* Leaves the output to be read from the subprocess's file, which the caller closes. */
struct outcome subprocess_finish(struct subprocess subprocess);

/* The next line with its line break, or NULL at the end. It lives in the arena. */
const char *stream_take_line(FILE *stream);

struct outcome subprocess_try(struct list command);

/* Fails, in the program's own words, unless it succeeds. */
struct outcome subprocess_run(struct list command);

#endif
