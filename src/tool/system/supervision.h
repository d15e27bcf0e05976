/* Runs a command as a child, with the streams of this process, and perhaps with a time limit. */
#ifndef TOOL_SYSTEM_SUPERVISION_H
#define TOOL_SYSTEM_SUPERVISION_H

#include "base/message.h"
#include "base/text.h"
#include "tool/system/process_table.h"

#include <errno.h>
#include <string.h>

enum {
    STATUS_TIMED_OUT = 124
};

struct supervision {
    struct list command;
    double seconds;    /* 0 for no limit */
    intptr_t spared;   /* a process of the caller's that is not the command's, or 0 */
    bool keeps_output; /* the caller has something to print afterwards */

    /* When the time is up: with the processes that are to be killed, and just after their signal.
     */
    void (*before_kill)(struct ids processes);
    void (*during_kill)(void);
};

struct command_end {
    int status; /* as a shell gives it, or STATUS_TIMED_OUT once the command and its descendants
                   have been killed */
    int signal; /* that ended the command; or 0 */
};

/* Closes the streams that the caller does not need. */
struct command_end supervise(const struct supervision *supervision);

/* Ends this process as the command ended. It returns in the first process of a container. */
void supervision_die_of(int signal);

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
