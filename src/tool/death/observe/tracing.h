/* The dealings with ptrace: which stop means what, and how a thread goes on from it. */
#ifndef TOOL_DEATH_OBSERVE_TRACING_H
#define TOOL_DEATH_OBSERVE_TRACING_H

#include "tool/death/observe/hazards.h"
#include "tool/death/observe/tracees.h"

/* Starts zeroed, but for the tracees' record. */
struct tracing {
    struct tracees tracees;
    struct map watches;    /* by a thread's id */
    bool costs_privileges; /* a program that a tracee starts would not get its own */
    bool has_seen_end;
    void (*after_warning)(void); /* if set; the process in question has not gone on yet */
};

void tracing_prepare(struct tracing *tracing);

/* Traces all threads of a process from now on, without stopping any. Returns 0, or an errno. */
int tracing_seize(struct tracing *tracing, int process);

/* Tells the user of a hazard, and lets the process go if it is being traced. */
void tracing_avoid(struct tracing *tracing, int process, struct hazard hazard);

/* Deals with some of the threads that have news, without waiting. True if there may be more. */
bool tracing_handle_stops(struct tracing *tracing);

#endif
