#include "tool/trace/hazards.h"

#include "base/file.h"
#include "base/map.h"
#include "binary/bytes.h"
#include "binary/object.h"

#include <elf.h>
#include <errno.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/user.h>
#include <sys/xattr.h>
#include <unistd.h>

enum kind {
    KIND_HARMLESS = 1,
    KIND_PRIVILEGED,
    KIND_LEAK_CHECKER,
    KIND_TRACER
};
enum {
    ENVIRONMENT_BYTES = 1 << 24
};

static bool gains_privileges(const char *program, const struct stat *status)
{
    return geteuid() != 0 && ((status->st_mode & S_ISUID && status->st_uid != geteuid()) ||
                              (status->st_mode & S_ISGID && status->st_gid != getegid()) ||
                              getxattr(program, "security.capability", NULL, 0) > 0);
}

static enum kind kind_by_content(const char *program)
{
    struct bytes file;
    if (!file_map(program, &file))
        return KIND_HARMLESS;
    struct object object = object_read(file);
    const struct section *section = object_section(&object, ".dynstr");
    struct bytes names = section ? section->content : text_bytes("");
    enum kind kind = KIND_HARMLESS;
    if (bytes_search(names, (struct bytes){(const void *)"\0ptrace", 8}) < names.size)
        kind = KIND_TRACER;
    if (bytes_hold(names, "__lsan_") || bytes_hold(names, "libasan.") ||
        bytes_hold(names, "liblsan.") || bytes_hold(names, "libclang_rt.asan") ||
        bytes_hold(names, "__asan_init"))
        kind = KIND_LEAK_CHECKER;
    file_unmap(file);
    return kind;
}

static bool checks_for_leaks(int process)
{
    struct bytes variables;
    const char *path = text_format("/proc/%d/environ", process ? process : getpid());
    return !file_read(path, ENVIRONMENT_BYTES, &variables) ||
           !(bytes_hold(variables, "detect_leaks=0") ||
             bytes_hold(variables, "detect_leaks=false"));
}

/* A shell starts the same few programs over and over, so each is read once. */
struct hazard hazard_of(const char *program, int process)
{
    static struct map known;
    struct stat status;
    if (stat(program, &status) != 0)
        return (struct hazard){0};
    uint64_t key[] = {status.st_dev, status.st_ino, (uint64_t)status.st_ctim.tv_sec,
                      (uint64_t)status.st_ctim.tv_nsec};
    void **place = map_place(&known, KEY_OF(key));
    struct hazard hazard = {.is_new = !*place};
    if (hazard.is_new)
        *place = (void *)(uintptr_t)(gains_privileges(program, &status) ? KIND_PRIVILEGED
                                                                        : kind_by_content(program));
    enum kind kind = (enum kind)(uintptr_t)*place;
    hazard.is_privileged = kind == KIND_PRIVILEGED;
    if (kind == KIND_TRACER && file_is_same(program, "/proc/self/exe"))
        hazard = (struct hazard){.problem = "it has an observer of its own"};
    else if (kind == KIND_PRIVILEGED)
        hazard.problem = "it would lose its privileges";
    else if (kind == KIND_TRACER)
        hazard.problem = "it uses ptrace itself";
    else if (kind == KIND_LEAK_CHECKER && checks_for_leaks(process))
        hazard.problem =
            "LeakSanitizer fails under a tracer, unless ASAN_OPTIONS has detect_leaks=0";
    return hazard;
}

#if defined __x86_64__ && !defined __ILP32__

static unsigned long word_at(int process, unsigned long address)
{
    return (unsigned long)ptrace(PTRACE_PEEKDATA, process, (void *)address, NULL);
}

/* The new stack has the number of arguments, and then three lists: the arguments, the variables
 * and the kernel's own values, among which is the program's name. */
bool hazard_repeat_exec(int process)
{
    enum {
        CODE_SEGMENT_OF_64_BITS = 0x33
    };
    static const unsigned long code[] = {
        0x050f0000003bb890, /* nop; execve(...) */
        0x90900000007ebf90, /* if that fails, with status 126: */
        0x050f000000e7b890, /* exit_group(...) */
    };
    struct user_regs_struct registers;
    if (ptrace(PTRACE_GETREGS, process, NULL, &registers) != 0 ||
        registers.cs != CODE_SEGMENT_OF_64_BITS)
        return false;
    errno = 0;
    registers.rsi = registers.rsp + 8;
    registers.rdx = registers.rsi + 8 * (word_at(process, registers.rsp) + 1);
    unsigned long at = registers.rdx;
    while (word_at(process, at) && !errno)
        at += 8;
    for (at += 8; word_at(process, at) != AT_EXECFN && !errno;)
        at += 16;
    registers.rdi = word_at(process, at + 8);
    for (size_t i = 0; i < COUNT_OF(code) && !errno; i++)
        ptrace(PTRACE_POKETEXT, process, (void *)(registers.rip + 8 * i), (void *)code[i]);
    return !errno && ptrace(PTRACE_SETREGS, process, NULL, &registers) == 0;
}

#else

bool hazard_repeat_exec(int process)
{
    (void)process;
    return false;
}

#endif
