/* On x86-64, the linker sends the module's calls of `syscall` here, so that the runtime learns of
 * those that it could not follow. It ends in a jump, since such a call may return on another stack.
 * A wrapper of the program's own takes precedence. */
#include "runtime/process/process.h"

#if defined PROFCC_WRAPS_SYSCALL && defined __x86_64__ && defined __LP64__

#include <sched.h>
#include <sys/syscall.h>

enum {
    CALL_SECCOMP = 317,
    SET_FS_OR_GET_FS = 0x1003 /* with the lowest bit set */
};

void pcc_notice_system_call(long number, unsigned long argument);

__attribute__((used, force_align_arg_pointer)) void pcc_notice_system_call(long number,
                                                                           unsigned long argument)
{
    if (number == CALL_SECCOMP || (number == SYS_arch_prctl && (argument | 1) != SET_FS_OR_GET_FS))
        pcc_process_end_thread_sets();
    else if (number != SYS_arch_prctl && !(number == SYS_clone && argument & CLONE_VFORK))
        pcc_process_expect_clone();
}

#define SAVE(name) "push %" #name "\n.cfi_adjust_cfa_offset 8\n"
#define RESTORE(name) "pop %" #name "\n.cfi_adjust_cfa_offset -8\n"
#define NOTICE(number) "cmpw $" #number ", %di\nje 1f\n"

/* The numbers are those of clone, fork, arch_prctl, seccomp and clone3. */
__asm__(".pushsection .text.__wrap_syscall,\"ax\",@progbits\n"
        ".weak __wrap_syscall\n.hidden __wrap_syscall\n.type __wrap_syscall,@function\n"
        "__wrap_syscall:\n.cfi_startproc\nendbr64\n" NOTICE(56) NOTICE(57) NOTICE(158) NOTICE(317)
            NOTICE(435) "jmp __real_syscall@PLT\n1:\n" SAVE(rax) SAVE(rdi) SAVE(rsi) SAVE(rdx)
                SAVE(rcx) SAVE(r8) SAVE(r9) "call pcc_notice_system_call\n" RESTORE(r9) RESTORE(r8)
                    RESTORE(rcx) RESTORE(rdx) RESTORE(rsi) RESTORE(rdi)
                        RESTORE(rax) "jmp __real_syscall@PLT\n.cfi_endproc\n.size __wrap_syscall, "
                                     ". - __wrap_syscall\n.popsection\n");

#endif
