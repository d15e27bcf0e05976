/* The segments that this module counts in, and how the process's own one is changed for another.
 * But for pcc_profile_is_own, every call is made with the mutex held, or before threads can count.
 */
#ifndef RUNTIME_LLVM_PROFILE_H
#define RUNTIME_LLVM_PROFILE_H

#include "runtime/llvm/claim.h"
#include "runtime/process/process.h"

enum {
    MAX_THREAD_SEGMENTS = 256,
    THREAD_SLOTS = 2 * MAX_THREAD_SEGMENTS /* with room for those that a child inherits */
};

/* A view is never unmapped while the module is loaded: running functions hold addresses in it. */
struct thread_segment {
    char *view;
    intptr_t hold;
    const void *owner; /* the address of its thread's bias */
    uint32_t thread;
    char *window;  /* where its counters show too, if it is a thread's set or for unseen threads */
    bool is_alias; /* it has come to show the process's segment, and is not given out again */
};

/* The calls of the API, if the module has them. */
struct pcc_observer {
    /* A segment is about to get new counts. Slot 0 is the process's, and the threads' follow. */
    void (*on_segment)(size_t slot, const char *segment);
    void (*on_fork)(void);
    void (*on_end)(bool unloading);
};

struct pcc_profile {
    char *view; /* the process's segment, or NULL */
    intptr_t hold;
    uint32_t process, mutex;
    bool usable;    /* the module has counters, in a known format */
    bool overlaid;  /* the segment is also mapped over the module's own sections */
    bool in_memory; /* the segment is in no file, and is added to one by pcc_profile_flush */
    bool borrowed;  /* another process counts in it too */
    bool forked;
    bool skips_exit;    /* the program has asked that nothing be written at exit */
    bool threads_share; /* the program reads the counters, so all threads count in one place */
    size_t thread_count;

    /* Set before start-up by the runtime's optional parts. */
    bool explicit_build, has_shared_code;
    bool stays_beside_module; /* a relative default name starts at the module's folder */
    bool watches_access;      /* the module's own calls that give up access come to access_elf.c */
    const struct pcc_observer *observer;

    struct pcc_member member;
    struct pcc_name name;
    struct pcc_text path;
    struct thread_segment threads[THREAD_SLOTS];
};

extern struct pcc_profile pcc_profile;

/* False in a child of vfork, _Fork or clone, which runs on in its parent's segments. */
bool pcc_profile_is_own(void);

/* Claims a segment under `name`. Gives NULL on a failure, which it reports with `outcome`, if there
 * is one. The result lasts until the next call. */
struct claim *pcc_profile_claim(const struct pcc_name *name, bool forked, const char *outcome);

/* One more segment of the process's own file, mapped; or NULL. Other threads may be running. */
char *pcc_profile_add_segment(intptr_t *hold);

/* Makes a claimed segment, or one that is mapped already, the process's. */
void pcc_profile_adopt(struct claim *claim);
bool pcc_profile_adopt_mapped(char *segment);

/* Claims and adopts the first segment, or else counts in memory if that can help. */
void pcc_profile_open(void);
void pcc_profile_open_in_memory(void);

/* For a segment in memory. Flushing adds what is new to a file, and says whether it could. */
bool pcc_profile_flush(bool ending);

/* Takes the counts of `segment`, or in a child all counts so far, as flushed already. */
void pcc_profile_set_flushed(const char *segment);
void pcc_profile_forget(void);

/* Sets a flag of the note, for the report. */
void pcc_profile_mark(uint64_t flag);

/* The same for a flag that tells of a race, which atomic code cannot have. */
void pcc_profile_mark_race(uint64_t flag);

void pcc_profile_close(void);

#endif
