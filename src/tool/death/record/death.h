/* What the observer has seen of a process at its end. */
#ifndef TOOL_DEATH_RECORD_DEATH_H
#define TOOL_DEATH_RECORD_DEATH_H

#include "base/text.h"

/* A place in a source, as a line table has it. */
struct position {
    const char *function; /* mangled if that is known; "" if nothing is */
    const char *folder, *name;
    uint32_t line, column;
};

/* An address in a module. Equal ones are the same object, which lasts as long as the process. */
struct code_site {
    const char *module;
    struct bytes build_id;
    const char *symbol;         /* NULL if there is none */
    const char *unit;           /* the source that was compiled, or "" */
    bool is_call;               /* a return address, and not the instruction that was running */
    struct position *positions; /* innermost first, through inlined calls */
    size_t count;
};

/* Whether a part of a source has code in a module. */
enum code_presence {
    CODE_UNKNOWN, /* the line tables do not have that part of the source */
    CODE_ABSENT,
    CODE_PRESENT
};

/* Innermost first. */
struct stack {
    const struct code_site **sites;
    size_t count;
};

/* How many calls were left unfinished at a site, less those that the process was forked in. */
struct unfinished {
    const struct code_site *site;
    int64_t count;
};

/* A part of a file that the process has mapped for writing. */
struct shared_part {
    const char *path;
    uint64_t offset;
};

struct death {
    uint32_t process;
    const char *cause; /* a signal's name, "exit", "_exit" or "exec" */
    bool is_whole;     /* every thread's stack is known to its end */
    bool is_guest;     /* a child of vfork, which counts in its parent's files */
    struct stack *threads;
    size_t thread_count;
    struct unfinished *unfinished;
    size_t unfinished_count;
    struct shared_part *parts;
    size_t part_count;
};

#endif
