/* The observer: a process apart that traces each process whose runtime asks for it, and is told by
 * the kernel of each thread's end while its stack is still there. */
#ifndef TOOL_DEATH_OBSERVE_OBSERVER_H
#define TOOL_DEATH_OBSERVE_OBSERVER_H

#include "tool/death/record/death.h"
#include "tool/system/process_table.h"

/* Starts an observer for the descendants of this process, and for whatever that becomes by exec.
 * It adds their deaths to the file `record`. Returns its id; or 0, after one line that says why
 * there is none. */
intptr_t observer_start(const char *record);

/* For a supervisor whose command has run out of time. Between the first two calls it kills these
 * stopped processes, and by the third they have gone. Each thread's stack is printed. */
void observer_before_kill(struct ids processes);
void observer_during_kill(void);
void observer_after_kill(void);

#define UNOBSERVED "counts survive, but are not corrected at the point of death"

#endif
