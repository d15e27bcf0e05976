/* Reads the stack of a stopped thread. */
#ifndef TOOL_DEATH_OBSERVE_UNWINDING_H
#define TOOL_DEATH_OBSERVE_UNWINDING_H

#include "tool/death/observe/memory_map.h"

/* Keeps what it has learnt of one process, for the next of its threads. Starts zeroed. */
struct unwinder {
    struct Dwfl *session;
    uint64_t layout;
};

/* In the arena. */
struct backtrace {
    struct stack stack;    /* every frame that is in a file */
    struct stack counting; /* those in modules with counters */
    bool is_whole;
};

struct backtrace unwind(struct unwinder *unwinder, const struct memory_map *map, int thread,
                        bool wants_lines);
void unwinder_free(struct unwinder *unwinder);

#endif
