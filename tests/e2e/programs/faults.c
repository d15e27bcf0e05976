/* Preloaded, makes the system fail in the way that the variable FAULT names. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static int has_fault(const char *name)
{
    const char *fault = getenv("FAULT");
    return fault && strcmp(fault, name) == 0;
}

static long next_syscall(long number, const long *values)
{
    long (*next)(long, ...);
    *(void **)&next = dlsym(RTLD_NEXT, "syscall");
    return next(number, values[0], values[1], values[2], values[3], values[4], values[5]);
}

long syscall(long number, ...) /* NOLINT(readability-inconsistent-declaration-parameter-name) */
{
    long values[6];
    va_list rest;
    va_start(rest, number);
    for (int i = 0; i < 6; i++)
        values[i] = va_arg(rest, long);
    va_end(rest);
    int call = (int)values[1];
    if (has_fault("no-locks") && number == SYS_fcntl &&
        (call == F_SETLK || call == F_OFD_SETLK || call == F_OFD_GETLK))
        return errno = ENOLCK, -1;
    return next_syscall(number, values);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
void *mmap64(void *address, size_t size, int protection, int flags, int file, off64_t offset)
{
    struct stat status;
    if (has_fault("no-mappings") && flags & MAP_SHARED && file >= 0)
        return errno = ENODEV, MAP_FAILED;
    if (has_fault("anonymous-zero") && file >= 0 && fstat(file, &status) == 0 &&
        S_ISCHR(status.st_mode)) {
        flags |= MAP_ANONYMOUS;
        file = -1;
    }
    return (void *)next_syscall(
        SYS_mmap, (long[]){(long)address, (long)size, protection, flags, file, offset});
}

/* A process loses the processor just after it has started a child. */
static void stall_if_asked(void)
{
    if (has_fault("slow-parent"))
        usleep(200000);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int posix_spawnp(pid_t *child, const char *name, const posix_spawn_file_actions_t *actions,
                 const posix_spawnattr_t *attributes, char *const *words, char *const *variables)
{
    __typeof__(posix_spawnp) *next;
    *(void **)&next = dlsym(RTLD_NEXT, "posix_spawnp");
    int cause = next(child, name, actions, attributes, words, variables);
    stall_if_asked();
    return cause;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int socketpair(int domain, int type, int protocol, int ends[2])
{
    stall_if_asked();
    return (int)next_syscall(SYS_socketpair, (long[6]){domain, type, protocol, (long)ends});
}

char *strerror(int error) /* NOLINT(readability-inconsistent-declaration-parameter-name) */
{
    (void)error;
    _exit(77); /* no step of the tests calls this, and the runtime must not */
}
