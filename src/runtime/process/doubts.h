/* Looks in the loaded modules for signs that the process does what the runtime cannot follow. */
#ifndef RUNTIME_PROCESS_DOUBTS_H
#define RUNTIME_PROCESS_DOUBTS_H

#include "runtime/process/state.h"

/* Whether a thread may start that the program's hook does not see. */
enum pcc_doubt pcc_doubts_about_threads(struct process *process);

/* Whether anything may use GS, clone the process unseen, or forbid a change of code. This reads the
 * code of each module that its link has not looked at. */
bool pcc_doubts_about_gs(struct process *process);

#endif
