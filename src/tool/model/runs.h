/* How often programs ran, and how those runs ended. */
#ifndef TOOL_MODEL_RUNS_H
#define TOOL_MODEL_RUNS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    ASSUMED_THREADS = 64 /* of a run whose data does not tell */
};

/* `all` includes the next two. A run is abrupt if it skipped its exit handlers. */
struct runs {
    uint64_t all, abrupt, live;
    uint64_t uncorrected; /* abrupt runs whose counts may go past the point of death */
};

struct frame {
    const char *function, *path;
    uint32_t line;
};

/* Innermost first, and never empty. */
struct thread_end {
    struct frame *frames;
    size_t count;
};

/* Where some runs ended, with calls unfinished. The first thread is the one that caused it, if any
 * did. */
struct run_end {
    const char *cause;
    uint64_t count;
    struct thread_end *threads;
    size_t thread_count;
};

static inline void runs_add(struct runs *to, struct runs more)
{
    *to = (struct runs){to->all + more.all, to->abrupt + more.abrupt, to->live + more.live,
                        to->uncorrected + more.uncorrected};
}

static inline void runs_raise(struct runs *to, struct runs least)
{
    *to = (struct runs){to->all > least.all ? to->all : least.all,
                        to->abrupt > least.abrupt ? to->abrupt : least.abrupt,
                        to->live > least.live ? to->live : least.live,
                        to->uncorrected > least.uncorrected ? to->uncorrected : least.uncorrected};
}

#endif
