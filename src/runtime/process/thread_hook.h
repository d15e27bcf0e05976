/* What thread_hook_elf.c tells the rest of the runtime, where a link has it, and asks of it. */
#ifndef RUNTIME_PROCESS_THREAD_HOOK_H
#define RUNTIME_PROCESS_THREAD_HOOK_H

#include <stdbool.h>

#define THREAD_START_NAMES "pthread_create\0thrd_create\0"

struct pcc_thread_hook {
    void (*posix)(void), (*c11)(void); /* NULL if the module's own calls do not reach the hook */
    bool is_hidden;                    /* from other modules */
    bool is_sanitized;
    bool is_looking_up;               /* a call of dlsym is the runtime's own */
    bool has_unseen_calls, has_clone; /* of a static program, which has no imports to show them */
};

extern struct pcc_thread_hook pcc_thread_hook;

/* Each runtime has these. The first comes before the program starts a thread, which may be before
 * its constructors. The second stands for on_thread where a thread goes around the hook. */
void pcc_runtime_expect_thread(void);
void pcc_runtime_miss_thread(void);

#endif
