/* The observer's side of the socket in format/observer.h. */
#ifndef TOOL_DEATH_OBSERVE_ADMISSION_H
#define TOOL_DEATH_OBSERVE_ADMISSION_H

#include "format/observer.h"

#include <poll.h>
#include <signal.h>
#include <stdbool.h>

enum {
    MOST_CALLERS = 256
};

struct admission {
    char address[OBSERVER_NAME_BYTES + OBSERVER_KEY_BYTES + 1]; /* the variable's value */
    struct pollfd sockets[1 + MOST_CALLERS]; /* the listener, and callers that have yet to ask */
    nfds_t count;
};

/* These return false with errno set. The observer itself listens, so that callers learn its id. */
bool admission_choose_address(struct admission *admission);
bool admission_listen(struct admission *admission);

/* Waits for callers, or for a signal that `mask` lets through. Each process that has the key is
 * given the verdict of `admit`. */
void admission_serve(struct admission *admission, int milliseconds, const sigset_t *mask,
                     bool (*admit)(int process));

#endif
