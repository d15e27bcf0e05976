/* The system calls of a thread that is stopped under ptrace. */
#ifndef TOOL_DEATH_OBSERVE_SYSTEM_CALLS_H
#define TOOL_DEATH_OBSERVE_SYSTEM_CALLS_H

#include <stdbool.h>
#include <stdint.h>

/* A call that has been restarted. Starts zeroed. */
struct restart {
    bool is_followed; /* it has a timeout, so the thread is to stop at its entry and exit */
    uint64_t number, stack;
    int64_t deadline; /* by tracees_clock */
};

struct system_call {
    bool is_entry;
    const char *executed, *loaded; /* the path of a file that it runs, or maps as code; or NULL */
};

/* At a stop for a system call. */
struct system_call system_call_read(int thread, struct restart *restart);

/* Under a tracer, even a signal that is ignored makes some calls fail with EINTR. This has such a
 * call go on, unless a handler is about to run. It does nothing on processors other than x86-64. */
void system_call_restart(int thread, struct restart *restart);

/* Makes a process that is stopped after an exec repeat it when it goes on. False if it cannot. */
bool system_call_repeat_exec(int process);

#endif
