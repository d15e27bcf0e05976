/* Where a module wants the calls that are left in its code to be recorded, and who records them.
 * Only the program does, for all modules: see runtime/unwind. */
#ifndef RUNTIME_PROCESS_LEFT_CALLS_H
#define RUNTIME_PROCESS_LEFT_CALLS_H

#include "format/calls.h"

#if defined __x86_64__ && defined __LP64__ && defined __linux__
#define PCC_CAN_RECORD_CALLS 1
#else
#define PCC_CAN_RECORD_CALLS 0
#endif

/* The first leads to the module's pcc_call_table. A program that records has the second. */
#define CALL_TABLE_NOTE_TYPE 7
#define CALL_RECORDER_NOTE_TYPE 8

struct pcc_call_table {
    struct call_slot *slots; /* NULL while the module has none */
    size_t slot_count;
    uint64_t *corrected_runs; /* the abrupt ones whose whole stack is in the table; or NULL */
    void (*mark_gap)(void);   /* some calls may have been left unseen */

    /* Only a journal's table has this. `call` is an offset in the function. Such a module records
     * a fork itself, since its parent's journal may be gone by then. */
    uint64_t (*find_owner)(const unsigned char *function, size_t size, size_t call);
};

extern struct pcc_call_table pcc_call_table;

struct pcc_call_recorder {
    void (*on_thread)(void); /* in a new thread */

    /* With `is_settled`, no other thread is loading a module. */
    void (*on_modules)(bool is_settled);

    /* With 1 before an exec, and with -1 when that has failed. */
    void (*on_exec)(int sign);
    void (*on_fork)(const struct pcc_call_table *only);
};

#endif
