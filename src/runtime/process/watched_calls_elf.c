/* On x86-64, the linker sends the module's calls of `syscall` and `dlsym` here, so that the runtime
 * learns of those that it could not follow. Each ends in a jump: the first may return on another
 * stack, and the second looks at its caller. A wrapper of the program's own takes precedence. */
#include "runtime/process/process.h"
#include "runtime/process/thread_hook.h"

#if defined __x86_64__ && defined __LP64__

#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#define CALLED_FROM_ASSEMBLY __attribute__((used, force_align_arg_pointer))
#define SAVE(name) "push %" #name "\n.cfi_adjust_cfa_offset 8\n"
#define RESTORE(name) "pop %" #name "\n.cfi_adjust_cfa_offset -8\n"

/* `filter` jumps to 1 for a call that pcc_notice_NAME is to see. */
#define WATCH(name, filter)                                                                        \
    __asm__(".pushsection .text.__wrap_" name ",\"ax\",@progbits\n.weak __wrap_" name              \
            "\n.hidden __wrap_" name "\n.type __wrap_" name ",@function\n__wrap_" name             \
            ":\n.cfi_startproc\nendbr64\n" filter "jmp __real_" name                               \
            "@PLT\n1:\n" SAVE(rax) SAVE(rdi) SAVE(rsi) SAVE(rdx) SAVE(rcx) SAVE(r8)                \
                SAVE(r9) "call "                                                                   \
                         "pcc_notice_" name "\n" RESTORE(r9) RESTORE(r8) RESTORE(rcx) RESTORE(rdx) \
                             RESTORE(rsi) RESTORE(rdi)                                             \
                                 RESTORE(rax) "jmp __real_" name                                   \
                                              "@PLT\n.cfi_endproc\n.size __wrap_" name             \
                                              ", . - __wrap_" name "\n.popsection\n")

#ifdef PROFCC_WRAPS_SYSCALL

enum {
    CALL_SECCOMP = 317,
    SET_FS_OR_GET_FS = 0x1003 /* with the lowest bit set */
};

void pcc_notice_syscall(long number, unsigned long argument);

CALLED_FROM_ASSEMBLY void pcc_notice_syscall(long number, unsigned long argument)
{
    if (number == SYS_prctl)
        pcc_process_expect_prctl((int)argument);
    else if (number == CALL_SECCOMP)
        pcc_process_expect_prctl(PR_SET_SECCOMP);
    else if (number == SYS_arch_prctl && (argument | 1) != SET_FS_OR_GET_FS)
        pcc_process_end_thread_sets();
    else if (number != SYS_arch_prctl && !(number == SYS_clone && argument & CLONE_VFORK))
        pcc_process_expect_clone();
}

/* The numbers are those of clone, fork, prctl, arch_prctl, seccomp and clone3. */
#define NOTICE(number) "cmpw $" #number ", %di\nje 1f\n"
WATCH("syscall", NOTICE(56) NOTICE(57) NOTICE(157) NOTICE(158) NOTICE(317) NOTICE(435));

#endif
#ifdef PROFCC_WRAPS_DLSYM

void pcc_notice_dlsym(void *library, const char *name);

CALLED_FROM_ASSEMBLY void pcc_notice_dlsym(void *library, const char *name)
{
    (void)library;
    if (!name || pcc_thread_hook.is_looking_up)
        return;
    if (is_among_names(name, THREAD_START_NAMES UNSEEN_THREAD_NAMES))
        pcc_process_expect_unseen_threads();
    else if (is_among_names(name, HAZARD_NAMES))
        pcc_process_end_thread_sets();
}

WATCH("dlsym", "jmp 1f\n");

#endif
#endif
