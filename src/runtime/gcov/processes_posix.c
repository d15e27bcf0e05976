/* gcc turns an instrumented program's calls of fork and exec into calls of these. */
#include "runtime/process/exec.h"

#include <unistd.h>

pid_t __gcov_fork(void);
int __gcov_execv(const char *path, char *const *arguments);
int __gcov_execvp(const char *name, char *const *arguments);
int __gcov_execve(const char *path, char *const *arguments, char *const *variables);
int __gcov_execl(const char *path, char *first, ...);
int __gcov_execlp(const char *path, char *first, ...);
int __gcov_execle(const char *path, char *first, ...);

/* The child's handler does the rest, as it does for a fork in code that gcc never saw. */
pid_t __gcov_fork(void)
{
    return fork();
}

/* The linker's wrappers do the rest. */
static int replace_process(const struct exec_call *call)
{
    if (call->form == EXEC_WITH_VARIABLES)
        return execve(call->path, call->arguments, call->variables);
    return (call->form == EXEC_PLAIN ? execv : execvp)(call->path, call->arguments);
}

int __gcov_execv(const char *path, char *const *arguments)
{
    return execv(path, arguments);
}

int __gcov_execvp(const char *name, char *const *arguments)
{
    return execvp(name, arguments);
}

int __gcov_execve(const char *path, char *const *arguments, char *const *variables)
{
    return execve(path, arguments, variables);
}

EXEC_LIST_FORM(__gcov_execl, replace_process, EXEC_PLAIN)
EXEC_LIST_FORM(__gcov_execlp, replace_process, EXEC_SEARCHING)
EXEC_LIST_FORM(__gcov_execle, replace_process, EXEC_WITH_VARIABLES)
