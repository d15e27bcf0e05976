/* A descriptor that the runtime opened beside running threads could be closed by one of them, and
 * its number given to a file of the program's. So such work is done by a short-lived thread with a
 * table of descriptors of its own. The C library does not know of it: it borrows the thread-local
 * storage of its maker, who waits. */
#include "os/linux.h"
#include "runtime/process/process.h"

#include <sched.h>

#ifndef SYS_close_range
#define SYS_close_range 436
#endif

enum {
    APART_STACK_BYTES = 1 << 17,
    APART_FRAME_BYTES = 256, /* which some processors' functions may use above their stack */
    CLOSE_UNSHARING = 2,
    FUTEX_AWAIT = 0,
    THREAD_FLAGS =
        CLONE_VM | CLONE_FS | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM | CLONE_CHILD_CLEARTID
};

struct errand {
    void (*work)(void);
    bool shares_descriptors, is_done;
    int is_running; /* the kernel clears it */
};

#if (defined __x86_64__ && defined __LP64__) || defined __i386__ || defined __aarch64__ ||         \
    defined __s390x__

static void run_errand(struct errand *errand)
{
    if (!errand->shares_descriptors || syscall(SYS_close_range, 0, ~0U, CLOSE_UNSHARING) == 0) {
        errand->work();
        errand->is_done = true;
    }
    syscall(SYS_exit, 0);
}

/* The C library's clone would not do: musl's refuses threads, and sanitizers take it for a fork. */
static long start_errand(long flags, void **stack, struct errand *errand)
{
#if defined __x86_64__
    static const volatile long number = SYS_clone; /* which the search for bare clones must miss */
    long result = number;
    register int *cleared __asm__("r10") = &errand->is_running;
    __asm__ volatile("syscall\n test %%eax, %%eax\n jnz 1f\n mov %2, %%rdi\n call *%1\n1:"
                     : "+a"(result)
                     : "b"(run_errand), "d"(errand), "D"(flags), "S"(stack), "r"(cleared)
                     : "rcx", "r11", "memory", "cc");
#elif defined __i386__
    long result = SYS_clone;
    stack[0] = errand;
    __asm__ volatile("int $0x80\n test %%eax, %%eax\n jnz 1f\n call *%1\n1:"
                     : "+a"(result)
                     : "d"(run_errand), "b"(flags), "c"(stack), "D"(&errand->is_running)
                     : "memory", "cc");
#elif defined __aarch64__
    register long call __asm__("x8") = SYS_clone;
    register long result __asm__("x0") = flags;
    register void **top __asm__("x1") = stack;
    register int *cleared __asm__("x4") = &errand->is_running;
    __asm__ volatile("svc 0\n cbnz x0, 1f\n mov x0, %2\n blr %1\n1:"
                     : "+&r"(result)
                     : "r"(run_errand), "r"(errand), "r"(call), "r"(top), "r"(cleared)
                     : "memory");
#else
    register long result __asm__("r2") = (long)stack;
    register long kind __asm__("r3") = flags;
    register int *cleared __asm__("r5") = &errand->is_running;
    __asm__ volatile("svc %3\n ltgr %%r2, %%r2\n jne 1f\n lgr %%r2, %2\n basr %%r14, %1\n1:"
                     : "+&d"(result)
                     : "a"(run_errand), "d"(errand), "i"(SYS_clone), "d"(kind), "d"(cleared)
                     : "memory", "cc");
#endif
    return result;
}

bool pcc_process_run_apart(void (*work)(void))
{
    /* Emulators start only threads that share descriptors, and refuse CLONE_UNTRACED. Before Linux
     * 5.9, such a thread cannot part with them, and one is started with a copy. */
    static const long ways[] = {CLONE_FILES | CLONE_UNTRACED, CLONE_FILES, CLONE_UNTRACED};
    if (pcc_process_thread_count() == 1) {
        work();
        return true;
    }
    struct errand errand = {.work = work};
    char *stack = pcc_allocate(APART_STACK_BYTES);
    for (size_t i = 0; stack && !errand.is_done && i < sizeof ways / sizeof *ways; i++) {
        errand.shares_descriptors = ways[i] & CLONE_FILES;
        errand.is_running = true;
        void **top = (void *)(stack + APART_STACK_BYTES - APART_FRAME_BYTES);
        if (start_errand(THREAD_FLAGS | ways[i], top, &errand) < 0)
            continue;
        while (__atomic_load_n(&errand.is_running, __ATOMIC_ACQUIRE))
            syscall(SYS_futex, &errand.is_running, FUTEX_AWAIT, true, NULL);
    }
    pcc_free(stack, APART_STACK_BYTES);
    return errand.is_done;
}

#else

/* The target table gives no other processor a segment for each thread. */
bool pcc_process_run_apart(void (*work)(void))
{
    work();
    return true;
}

#endif
