/* Gives each thread a segment of its own, where the module's code has a bias for each thread. */
#ifndef RUNTIME_LLVM_THREADS_H
#define RUNTIME_LLVM_THREADS_H

#include "runtime/llvm/sections.h"

/* Call in a thread before it counts. It takes the mutex, and does nothing the second time.
 * `bias` is the thread's, or NULL if it is to get no segment now. */
void pcc_threads_enter(struct thread_bias *bias);

/* Call once the module has joined the process, and counts in its file if it has one. */
void pcc_threads_begin(void);

/* Makes all threads count in the process's segment, but for those that have a segment already. */
void pcc_threads_share(void);

/* Makes the calling thread the one that counts in the process's segment. */
void pcc_threads_lead(void);

/* In a child, before it changes the process's segment: makes the threads' segments aliases of that.
 * With `letting_go` their locks are given up too. */
void pcc_threads_inherit(bool letting_go);

/* In a child, after that change. */
void pcc_threads_continue(void);

/* After the process has changed its file: puts segments of the new one in place of the threads'. */
void pcc_threads_follow(void);

/* Before the module is unloaded: gives back its share of the process's mappings, and then those. */
void pcc_threads_retire(void);
void pcc_threads_free(void);

#endif
