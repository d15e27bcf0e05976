/* The processes and threads that are being traced. A death is stored when the last thread of a
 * process ends: no counter can change after that, and the process still holds its locks. */
#ifndef TOOL_DEATH_OBSERVE_TRACEES_H
#define TOOL_DEATH_OBSERVE_TRACEES_H

#include "base/map.h"
#include "tool/death/observe/observer.h"

#include <signal.h>

struct tracees {
    const char *record; /* the path of its file */
    volatile sig_atomic_t prints_stacks;
    struct map threads, processes; /* by id */
    size_t known;                  /* threads that have not been forgotten */
};

/* Appends lines to the record, and warns once if that fails. */
void tracees_store(const struct tracees *tracees, struct bytes lines);

/* In milliseconds, from some fixed moment. */
int64_t tracees_clock(void);

/* Learns of a new thread that has yet to report, and of one that was running before it was traced.
 */
void tracees_expect(struct tracees *tracees, int id);
void tracees_adopt(struct tracees *tracees, int id);

bool tracees_know(const struct tracees *tracees, int id);
int tracees_process(struct tracees *tracees, int id);

/* How many of a process's threads are known, and have not ended. */
size_t tracees_running(const struct tracees *tracees, int process);

/* Nothing more is stored of the process, whose threads are to be let go. */
void tracees_give_up(struct tracees *tracees, int process);
bool tracees_are_given_up(const struct tracees *tracees, int id);

enum start {
    START_ORDINARY,
    START_IN_LIBRARY /* of a process whose fork was not called by code with counters */
};

/* The thread is stopped during these. A start may be reported more than once. */
enum start tracees_see_start(struct tracees *tracees, int id);
void tracees_see_signal(struct tracees *tracees, int id, int number);
void tracees_see_exec_notice(struct tracees *tracees, int id);
void tracees_see_exec(struct tracees *tracees, int id);
void tracees_see_end(struct tracees *tracees, int id, int status);

/* The thread has gone, or is no longer traced. */
void tracees_forget(struct tracees *tracees, int id);

#endif
