/* The processes and threads that are being traced. A death is stored when the last thread of a
 * process ends: no counter can change after that, and the process still holds its locks. */
#ifndef TOOL_TRACE_TRACEES_H
#define TOOL_TRACE_TRACEES_H

#include "base/map.h"
#include "tool/trace/observer.h"

struct tracees {
    const struct witness *witness;
    bool prints_stacks;
    struct map threads; /* by id */
};

/* Learns of a thread that has yet to report. */
void tracees_expect(struct tracees *tracees, int id);

/* The thread is stopped during these. A start may be reported more than once. */
void tracees_see_start(struct tracees *tracees, int id);
void tracees_see_signal(struct tracees *tracees, int id, int number);
void tracees_see_exec_notice(struct tracees *tracees, int id);
void tracees_see_exec(struct tracees *tracees, int id, int former_id);
void tracees_see_end(struct tracees *tracees, int id, int status);

/* The thread has gone, or is no longer traced. */
void tracees_forget(struct tracees *tracees, int id);

#endif
