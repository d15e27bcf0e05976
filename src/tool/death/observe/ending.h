/* Gathers the stacks of one process's threads as they end, and makes a death of them. */
#ifndef TOOL_DEATH_OBSERVE_ENDING_H
#define TOOL_DEATH_OBSERVE_ENDING_H

#include "base/map.h"
#include "tool/death/observe/unwinding.h"

/* On the heap. Starts zeroed. */
struct ending {
    struct unfinished *unfinished;
    size_t unfinished_count;
    struct map by_site; /* 1 more than the index */
    struct stack *threads;
    size_t thread_count;
    bool is_guest; /* as in struct death */
    bool has_gaps; /* some stack is not known to its end */
    bool exits;    /* some thread is within exit */
};

/* A forked child goes on with calls that its counters never saw start. */
void ending_add_birth(struct ending *ending, const struct backtrace *trace);

/* The thread that has called exit, or that `is_cause` in another way, comes first. */
void ending_add_thread(struct ending *ending, const struct backtrace *trace, bool is_cause);

struct ending ending_copy(const struct ending *ending);

/* Points into both. */
struct death ending_death(const struct ending *ending, const struct memory_map *map, int process,
                          const char *cause);

/* "exit", "_exit" or a signal's name. `status` is as from waitpid. */
const char *ending_cause(const struct ending *ending, int status);

void ending_free(struct ending *ending);

/* To standard error. */
void backtrace_print(const struct backtrace *trace, int process, int thread);

#endif
