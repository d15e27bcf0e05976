/* The observer's dealings with ptrace: which stop means what, and how a thread goes on from it. */
#ifndef TOOL_TRACE_TRACING_H
#define TOOL_TRACE_TRACING_H

#include "tool/trace/observer.h"

#include <signal.h>

#define PRINT_STACKS_SIGNAL SIGUSR1

/* Sets up the observer's own signals. */
void tracing_prepare(void);

/* Returns 0, or an errno. */
int tracing_seize(int command);

/* Returns soon after the command has ended. What is still running is let go when the caller exits.
 */
void tracing_follow(const struct witness *witness, int command);

#endif
