/* Runs a command as a child, with the streams of this process, and perhaps with a time limit. */
#ifndef TOOL_SYSTEM_SUPERVISION_H
#define TOOL_SYSTEM_SUPERVISION_H

#include "base/message.h"
#include "base/text.h"

#include <errno.h>
#include <string.h>

enum {
    STATUS_TIMED_OUT = 124
};

struct supervision {
    struct list command;
    double seconds;            /* 0 for no limit */
    intptr_t spared;           /* a process of the caller's that is not the command's, or 0 */
    void (*in_child)(void);    /* just before it becomes the command, where processes fork */
    void (*before_kill)(void); /* when the time is up */
};

/* Returns the command's status, 128 plus the signal that ended it, or STATUS_TIMED_OUT once it and
 * its descendants have been killed. */
int supervise(const struct supervision *supervision);

/* Says why a command could not start, which is in errno, and gives the status that a shell would.
 */
static inline int status_of_failed_start(const char *program)
{
    int cause = errno;
    warn("cannot run %s: %s", program, strerror(cause));
    return cause == ENOENT ? 127 : 126;
}

/* True where this process cannot simply become the command: on Windows, and as the first process of
 * a container, whose end would kill the observer. */
bool supervision_is_needed(void);

#endif
