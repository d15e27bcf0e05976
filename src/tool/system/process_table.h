/* What the system says of other processes. */
#ifndef TOOL_SYSTEM_PROCESS_TABLE_H
#define TOOL_SYSTEM_PROCESS_TABLE_H

#include "base/text.h"

/* The bits of a thread's flags, and of its pending signals. */
enum {
    TASK_EXITING = 0x4,
    TASK_FORKED = 0x40, /* and has not called exec since */
    TASK_SIGNALED = 0x400,
    PENDING_KILL = 0x100 /* what any fatal signal, or another thread's exit, turns into */
};

struct task {
    char state; /* as ps shows it; 0 if there is no such task, or no /proc */
    long parent;
    unsigned long flags, pending;
};

struct ids {
    long *items;
    size_t count;
};

/* A process or a thread. This leaves nothing in the arena. */
struct task task_read(long id);
bool task_is_alive(struct task task);

struct ids process_threads(long process);

/* Those that have not ended, without `spared` and its own. */
struct ids process_descendants(long process, long spared);

#endif
