/* On x86-64, gives each thread a set of counters of its own in the modules that address theirs
 * directly. A set lies at one distance from the counters of every such module, and that distance is
 * the thread's GS base. Whatever fails, the module's increments become atomic again. */
#ifndef RUNTIME_PROCESS_THREAD_SETS_H
#define RUNTIME_PROCESS_THREAD_SETS_H

#include "runtime/process/state.h"

/* Changes the code of the modules that have offered theirs, unless there is a doubt. */
void pcc_sets_look(struct process *process);

/* Gives the calling thread a set. The first thread counts in the modules' own counters while it is
 * alone. It leaves them, by this call, to the increments that stay atomic. */
void pcc_sets_enter(struct process *process);

/* Makes all code atomic for good. */
void pcc_sets_give_up(struct process *process);

void pcc_sets_forget_in_child(struct process *process);

/* With the mutex held, as a library leaves the process's list. */
void pcc_sets_leave(struct process *process, struct pcc_member *member, bool is_unloading);

#endif
