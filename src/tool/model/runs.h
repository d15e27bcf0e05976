/* How often programs ran, and how those runs ended. */
#ifndef TOOL_MODEL_RUNS_H
#define TOOL_MODEL_RUNS_H

#include <stdbool.h>
#include <stdint.h>

/* `all` includes the other two. A run is abrupt if it skipped its exit handlers. */
struct runs {
    uint64_t all, abrupt, live;
};

static inline void runs_add(struct runs *to, struct runs more)
{
    *to = (struct runs){to->all + more.all, to->abrupt + more.abrupt, to->live + more.live};
}

static inline void runs_raise(struct runs *to, struct runs least)
{
    *to = (struct runs){to->all > least.all ? to->all : least.all,
                        to->abrupt > least.abrupt ? to->abrupt : least.abrupt,
                        to->live > least.live ? to->live : least.live};
}

#endif
