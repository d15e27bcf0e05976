/* The sentinel is a child of a supervisor, in its process group, and sees what that cannot. It
 * tells a signal to the group from one to the supervisor alone. And while the supervisor is
 * stopped, it keeps that and the command in step. POSIX only. */
#ifndef TOOL_SYSTEM_SENTINEL_H
#define TOOL_SYSTEM_SENTINEL_H

#include <stdbool.h>
#include <sys/types.h>

struct sentinel {
    pid_t process; /* not above 0 if there is none */
    int channel;
};

/* In seconds, from some fixed moment. */
double sentinel_clock(void);

/* Call with all signals blocked. From `deadline` on, the caller is not left stopped. */
struct sentinel sentinel_start(pid_t command, double deadline);

/* Call once for each signal that arrives. Returns whether the whole group got it. */
bool sentinel_also_got(struct sentinel sentinel, int number);

/* Says that the caller is about to stop because the command has. */
void sentinel_expect_stop(struct sentinel sentinel);

void sentinel_end(struct sentinel sentinel);

#endif
