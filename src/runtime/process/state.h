/* What the copies of the runtime in one ELF process share. Only this folder's files see it. */
#ifndef RUNTIME_PROCESS_STATE_H
#define RUNTIME_PROCESS_STATE_H

#include "runtime/process/process.h"
#include "runtime/process/thread_hook.h"

#define PROCESS_NOTE_TYPE 3

enum {
    MAX_THREAD_SETS = 256
};

/* How far doubts_elf.c has come in the loader's list. */
struct image_search {
    size_t count;
    uint64_t unloads;
    enum pcc_doubt doubt;
};

enum sets_phase {
    SETS_UNUSED,
    SETS_IN_USE,
    SETS_GIVEN_UP
};

struct thread_sets {
    enum sets_phase phase;
    uint32_t process, count;
    bool lie_above; /* the program is at a low address */
    bool is_full;   /* a further set would lack a module that needs it */
    struct set_owner {
        uintptr_t storage; /* the thread's pointer */
        uint32_t thread;
    } owners[MAX_THREAD_SETS];
};

struct process {
    uint32_t mutex; /* keeps modules from joining and leaving; it comes before a module's own */
    uint32_t filter, module_count, thread_segments;
    struct pcc_member *members;
    struct pcc_reported *reported; /* made at the first fork */
    struct pcc_reported *in_child; /* the same, but only in a child */
    bool allocated, is_observed, program_has_started;
    const struct pcc_thread_hook *hook; /* the program's, if it has one that is in effect */
    struct image_search search_for_threads, search_for_gs;
    const struct pcc_call_recorder *call_recorder;
    bool wants_calls, has_call_gaps;
    struct thread_sets sets;
};

/* NULL unless the module has joined. */
extern struct process *pcc_process;

/* A program's recorder may start before the program has joined. */
void pcc_process_share_call_recorder(void);

#endif
