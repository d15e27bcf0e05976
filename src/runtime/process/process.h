/* What the copies of the runtime in one process share. */
#ifndef RUNTIME_PROCESS_PROCESS_H
#define RUNTIME_PROCESS_PROCESS_H

#include "format/observer.h"
#include "os/os.h"
#include "runtime/process/left_calls.h"
#include "runtime/process/prefixes.h"

enum pcc_doubt {
    PCC_DOUBT_NONE,
    PCC_DOUBT_FAINT, /* the runtime cannot rule it out */
    PCC_DOUBT_STRONG /* some code shows a sign of it */
};

/* One module's part. Modules of different releases meet in one process, so neither this structure
 * nor the shared one in state.h changes without a new type of ELF note. */
struct pcc_member {
    struct pcc_member *next;
    void (*on_thread)(void);   /* in a new thread, before the program's code; may be NULL */
    void (*before_exec)(void); /* may be NULL */
    void (*on_gcov_request)(unsigned request); /* may be NULL; see gcov/lifecycle.h */
    void (*on_race)(void); /* two threads or processes may come to count in one place */
    void (*on_unseen_threads)(enum pcc_doubt doubt); /* they get no on_thread; may be NULL */
    struct pcc_increments increments;
    const struct pcc_call_table
        *calls; /* the module's pcc_call_table, if it wants calls recorded */
};

void pcc_process_join(struct pcc_member *member);

/* Call once the module counts in its file. Where the process allows, each thread then gets a set of
 * these counters, which are whole pages, by `map_set`. With NULL for that, the code stays as it is.
 */
void pcc_process_begin_counting(struct pcc_member *member, char *counters, size_t size,
                                bool (*map_set)(uint32_t index, char *address));

/* Makes the module's code atomic for good, if it has been changed. It takes no other module's turn.
 */
void pcc_process_stay_atomic(struct pcc_member *member);

/* Call at the module's end, since a library may be unloaded even where that is not sure. Returns
 * once no other thread is in one of the member's calls. */
void pcc_process_leave(struct pcc_member *member, bool is_unloading);
unsigned pcc_process_module_count(void);

/* Each makes its call in every member, none of which can be unloaded meanwhile. */
void pcc_process_start_thread(void);
void pcc_process_prepare_exec(void);
void pcc_process_send_gcov_request(unsigned request);

/* Call in a thread that is about to start another. */
void pcc_process_prepare_thread(void);

/* Call after new modules may have been loaded. */
void pcc_process_look_at_modules(void);
void pcc_process_notice_dlopen(void);
void pcc_process_expect_unseen_threads(void);

/* Call before the program starts what will count unseen beside its maker, and before it does
 * anything else after which threads can have no sets. */
void pcc_process_expect_clone(void);
void pcc_process_end_thread_sets(void);

/* For runtime/unwind. The first says whether it has been started, and any module wants its work. */
bool pcc_process_records_calls(void);
void pcc_process_set_call_recorder(const struct pcc_call_recorder *recorder);
void pcc_process_mark_call_gap(void);
void pcc_process_count_corrected_run(int change);

/* Whether the calls that are left in this module go unseen. */
bool pcc_process_has_call_gaps(void);

/* As on_exec in left_calls.h. */
void pcc_process_record_exec(int sign);
void pcc_process_record_fork(const struct pcc_call_table *only);

/* Whether the calling thread is surely the only one. */
bool pcc_process_is_alone(void);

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

/* For a call of prctl whose result the runtime will not see. */
void pcc_process_expect_prctl(int option);

/* If so, the runtime must make no system call. */
bool pcc_process_is_filtered(void);

#endif
