/* The observer: a process apart that traces each process whose runtime asks for it, and is told by
 * the kernel of each thread's end while its stack is still there. */
#ifndef TOOL_TRACE_OBSERVER_H
#define TOOL_TRACE_OBSERVER_H

#include "tool/data/death.h"
#include "tool/system/process_table.h"

/* What the observer needs to know of the formats. */
struct witness {
    bool (*is_counted_in)(const char *path);
    /* Gives, in the arena, what is to be stored of a death; empty if that is nothing. */
    struct bytes (*describe)(const struct death *death);
    void (*store)(struct bytes description);
};

/* Starts an observer for the descendants of this process, and for whatever that becomes by exec.
 * Returns its id; or 0, after one line that says why there is none. */
intptr_t observer_start(const struct witness *witness);

/* For a supervisor whose command has run out of time. Between the first two calls it kills these
 * stopped processes, and by the third they have gone. Each thread's stack is printed. */
void observer_before_kill(struct ids processes);
void observer_during_kill(void);
void observer_after_kill(void);

#define UNOBSERVED "counts survive, but are not corrected at the point of death"

#endif
