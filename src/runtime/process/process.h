/* What the copies of the runtime in one process share. */
#ifndef RUNTIME_PROCESS_PROCESS_H
#define RUNTIME_PROCESS_PROCESS_H

#include "format/observer.h"
#include "os/os.h"

/* One module's part. Modules of different releases meet in one process, so neither this structure
 * nor the shared one in process_elf.c changes without a new type of ELF note. */
struct pcc_member {
    struct pcc_member *next;
    void (*on_thread)(void);   /* in a new thread, before the program's code; may be NULL */
    void (*before_exec)(void); /* may be NULL */
    void (*on_gcov_request)(unsigned request); /* may be NULL; see gcov/lifecycle.h */
};

void pcc_process_join(struct pcc_member *member);

/* Call at the module's end, since a library may be unloaded even where that is not sure. Returns
 * once no other thread is in one of the member's calls. */
void pcc_process_leave(struct pcc_member *member, bool is_unloading);
unsigned pcc_process_module_count(void);

/* Each makes its call in every member, none of which can be unloaded meanwhile. */
void pcc_process_start_thread(void);
void pcc_process_prepare_exec(void);
void pcc_process_send_gcov_request(unsigned request);

/* 0 if that cannot be told. A thread that has been joined counts for a moment longer. */
unsigned pcc_process_thread_count(void);

/* Whether the observer of `profcc-data run` has admitted the process. If so, this tells it. */
bool pcc_process_is_observed(void);
void pcc_process_announce(enum observer_notice notice);

/* Gives the new number of the segments that all modules have mapped for threads. */
size_t pcc_process_add_thread_segments(int change);

/* Does work whose descriptors the program's other threads cannot reach, and which end with it.
 * Call it with signals blocked. False if it could not be started. */
bool pcc_process_run_apart(void (*work)(void));

/* For every module's handlers of fork. */
void pcc_process_before_fork(void);
void pcc_process_after_fork(void);

/* What is known of a seccomp filter of the program's own, which may end it at any system call. */
enum pcc_filter {
    PCC_FILTER_NONE,
    PCC_FILTER_POSSIBLE,
    PCC_FILTER_PRESENT
};
void pcc_process_raise_filter(enum pcc_filter filter);

/* If so, the runtime must make no system call. */
bool pcc_process_is_filtered(void);

#endif
