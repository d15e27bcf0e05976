#include "tool/death/observe/system_calls.h"

#include "base/file.h"
#include "binary/bytes.h"
#include "tool/death/observe/tracees.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>

#include <linux/ptrace.h>

#ifdef SYS_mmap2
#define SYS_MAP SYS_mmap2
#else
#define SYS_MAP SYS_mmap
#endif

enum {
    LONGEST_PATH = 4096
};

static unsigned long word_at(int thread, unsigned long address)
{
    return (unsigned long)ptrace(PTRACE_PEEKDATA, thread, (void *)address, NULL);
}

static const char *text_at(int thread, unsigned long address)
{
    struct buffer text = {0};
    unsigned long skipped = address % sizeof address;
    errno = 0;
    for (unsigned long at = address - skipped; text.size < LONGEST_PATH && !errno;
         at += sizeof at) {
        unsigned long word = word_at(thread, at);
        buffer_add(&text, &word, sizeof word);
        if (*bytes_string(buffer_bytes(&text), skipped) || !text.data[skipped])
            break;
    }
    return bytes_string(buffer_bytes(&text), skipped);
}

/* The path by which the observer reaches what a thread names. */
static const char *path_at(int thread, int folder, unsigned long address)
{
    const char *name = text_at(thread, address);
    if (*name == '/')
        return text_format("/proc/%d/root%s", thread, name);
    if (folder == AT_FDCWD)
        return text_format("/proc/%d/cwd/%s", thread, name);
    return text_format("/proc/%d/fd/%d%s%s", thread, folder, *name ? "/" : "", name);
}

struct system_call system_call_read(int thread, struct restart *restart)
{
    struct ptrace_syscall_info info = {0};
    ptrace(PTRACE_GET_SYSCALL_INFO, thread, (void *)sizeof info, &info);
    struct system_call call = {.is_entry = info.op != PTRACE_SYSCALL_INFO_EXIT};
    if (call.is_entry ? info.entry.nr != restart->number || info.stack_pointer != restart->stack
                      : info.exit.rval != -EINTR)
        restart->is_followed = false;
    bool is_native = !(info.arch & __AUDIT_ARCH_64BIT) == (sizeof(long) == 4);
    if (info.op != PTRACE_SYSCALL_INFO_ENTRY || !is_native)
        return call;
    const __u64 *arguments = info.entry.args;
    if (info.entry.nr == SYS_execve)
        call.executed = path_at(thread, AT_FDCWD, arguments[0]);
    else if (info.entry.nr == SYS_execveat)
        call.executed = path_at(thread, (int)arguments[0], arguments[1]);
    else if (info.entry.nr == SYS_MAP && arguments[2] & PROT_EXEC && (int)arguments[4] >= 0)
        call.loaded = text_format("/proc/%d/fd/%d", thread, (int)arguments[4]);
    return call;
}

#if defined __x86_64__ && !defined __ILP32__

enum {
    CODE_SEGMENT_OF_64_BITS = 0x33,
    RESTART_UNLESS_HANDLED = 514 /* the kernel's ERESTARTNOHAND */
};

static bool read_registers(int thread, struct user_regs_struct *registers)
{
    return ptrace(PTRACE_GETREGS, thread, NULL, registers) == 0 &&
           registers->cs == CODE_SEGMENT_OF_64_BITS;
}

static int64_t interval_at(int thread, unsigned long address)
{
    if (!address)
        return -1;
    return (int64_t)(uint32_t)word_at(thread, address) * 1000 +
           (int64_t)word_at(thread, address + 8) / 1000000 + 1;
}

/* In milliseconds, and negative for none. Leaves in `result` what the call gives at its end. */
static int64_t timeout_of(int thread, const struct user_regs_struct *registers, long *result)
{
    long number = (long)registers->orig_rax;
    *result = number == SYS_rt_sigtimedwait || number == SYS_semtimedop ? -EAGAIN : 0;
    if (number == SYS_epoll_wait || number == SYS_epoll_pwait)
        return (int)registers->r10;
    if (number == SYS_epoll_pwait2 || number == SYS_semtimedop)
        return interval_at(thread, registers->r10);
    return number == SYS_rt_sigtimedwait ? interval_at(thread, registers->rdx) : -1;
}

/* A timeout starts anew with its call. So that a stream of signals cannot put its end off for ever,
 * the call is ended here once it has surely waited long enough. */
void system_call_restart(int thread, struct restart *restart)
{
    struct user_regs_struct registers;
    if (!read_registers(thread, &registers) || (long)registers.rax != -EINTR ||
        (long)registers.orig_rax < 0 || registers.orig_rax == SYS_close)
        return;
    long result;
    int64_t timeout = timeout_of(thread, &registers, &result);
    if (!restart->is_followed)
        *restart = (struct restart){timeout >= 0, registers.orig_rax, registers.rsp,
                                    tracees_clock() + timeout};
    if (restart->is_followed && tracees_clock() > restart->deadline)
        restart->is_followed = false;
    else
        result = -RESTART_UNLESS_HANDLED;
    registers.rax = (unsigned long)result;
    ptrace(PTRACE_SETREGS, thread, NULL, &registers);
}

/* The new stack has the number of arguments, and then three lists: the arguments, the variables
 * and the kernel's own values, among which is the name that exec was given. If that is a script's,
 * the first argument is the interpreter. */
bool system_call_repeat_exec(int process)
{
    static const unsigned long code[] = {
        0x050f0000003bb890, /* nop; execve(...) */
        0x90900000007ebf90, /* if that fails, with status 126: */
        0x050f000000e7b890, /* exit_group(...) */
    };
    struct user_regs_struct registers;
    if (!read_registers(process, &registers))
        return false;
    errno = 0;
    registers.rsi = registers.rsp + 8;
    registers.rdx = registers.rsi + 8 * (word_at(process, registers.rsp) + 1);
    unsigned long at = registers.rdx;
    while (word_at(process, at) && !errno)
        at += 8;
    for (at += 8; word_at(process, at) != AT_EXECFN && !errno;)
        at += 16;
    const char *program = text_format("/proc/%d/exe", process);
    registers.rdi = word_at(process, at + 8);
    if (!file_is_same(path_at(process, AT_FDCWD, registers.rdi), program))
        registers.rdi = word_at(process, registers.rsi);
    if (!file_is_same(path_at(process, AT_FDCWD, registers.rdi), program))
        return false;
    errno = 0;
    for (size_t i = 0; i < COUNT_OF(code) && !errno; i++)
        ptrace(PTRACE_POKETEXT, process, (void *)(registers.rip + 8 * i), (void *)code[i]);
    return !errno && ptrace(PTRACE_SETREGS, process, NULL, &registers) == 0;
}

#else

void system_call_restart(int thread, struct restart *restart)
{
    (void)thread;
    (void)restart;
}

bool system_call_repeat_exec(int process)
{
    (void)process;
    return false;
}

#endif
