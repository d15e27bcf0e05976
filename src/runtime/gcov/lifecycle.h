/* The life of this module's journal. A host, one for each kind of system, calls these at the right
 * moments. Any thread may, and errno is kept. */
#ifndef RUNTIME_GCOV_LIFECYCLE_H
#define RUNTIME_GCOV_LIFECYCLE_H

#include "os/os.h"
#include "runtime/gcov/units.h"
#include "runtime/process/process.h"

/* Modules send each other these numbers, so they change only with struct pcc_member. */
enum gcov_request {
    GCOV_DUMP,    /* fold what has been counted so far */
    GCOV_RESET,   /* drop what has not been folded */
    GCOV_FINISH,  /* fold, as the module ends or exec is about to end it */
    GCOV_RESTART, /* exec has failed */
    GCOV_COPY     /* bring the journal up to date with counters that are not mapped onto it */
};

extern struct pcc_member pcc_gcov_member;

/* Whether the link knows that some code does not count atomically. */
bool pcc_gcov_has_shared_code(void);

/* The member's calls. */
void pcc_gcov_notice_race(void);
bool pcc_gcov_map_set(uint32_t index, char *address);

/* Call pcc_module_find first. False if the module has no counters. */
bool pcc_gcov_start(struct pcc_pages pages);
void pcc_gcov_do(enum gcov_request request);

/* Whether this process is in the memory of another, whose journal it must leave alone: a child of
 * vfork. A child of _Fork or clone counts as one too. */
bool pcc_gcov_is_guest(void);

/* Gives back all memory, once no code of the module can run any more. */
void pcc_gcov_unload(void);

/* For when every other thread has been ended, perhaps inside the runtime. */
void pcc_gcov_forget_threads(void);

/* The journal's path, or NULL while counts are only in memory. */
const char *pcc_gcov_path(void);
int pcc_gcov_sync(void);

/* The rest is the host's part. This is pcc_gcov_do in every module that __gcov_dump is to reach. */
void pcc_gcov_do_everywhere(enum gcov_request request);

/* Around each exec that clang has seen. */
void pcc_gcov_before_exec(void);
void pcc_gcov_after_exec(void);

/* Has the calls that are left recorded in this journal; NULL for none. */
void pcc_gcov_bind_calls(const struct journal *journal);

/* Call in a forked child, once it has its journal. */
void pcc_gcov_record_fork(void);

/* Starts to watch who else comes to count in the journal at `path`. */
void pcc_gcov_watch_late_writers(const char *path);

/* Whether anything may count there after a GCOV_FINISH, or has yet to read the counts. It ends the
 * watch. */
bool pcc_gcov_has_late_writers(const struct pcc_file *journal);

#endif
