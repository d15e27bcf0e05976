/* gcc turns an instrumented program's calls of fork and exec into calls of these. */
#include "runtime/gcov/lifecycle.h"

#include <stdarg.h>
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

enum exec_form {
    EXEC_PLAIN,
    EXEC_SEARCHING,
    EXEC_WITH_VARIABLES
};

static int replace_process(enum exec_form form, const char *path, char *const *arguments,
                           char *const *variables)
{
    pcc_gcov_do_everywhere(GCOV_FINISH);
    int result = form == EXEC_PLAIN       ? execv(path, arguments)
                 : form == EXEC_SEARCHING ? execvp(path, arguments)
                                          : execve(path, arguments, variables);
    pcc_gcov_do_everywhere(GCOV_RESTART);
    return result;
}

static int replace_by_list(enum exec_form form, const char *path, char *first, va_list rest)
{
    va_list counted;
    va_copy(counted, rest);
    size_t count = 1;
    for (const char *argument = first; argument; argument = va_arg(counted, char *))
        count++;
    va_end(counted);
    char **arguments = __builtin_alloca(count * sizeof *arguments);
    for (size_t i = 0; i < count; i++)
        arguments[i] = i ? va_arg(rest, char *) : first;
    return replace_process(form, path, arguments,
                           form == EXEC_WITH_VARIABLES ? va_arg(rest, char *const *) : NULL);
}

int __gcov_execv(const char *path, char *const *arguments)
{
    return replace_process(EXEC_PLAIN, path, arguments, NULL);
}

int __gcov_execvp(const char *name, char *const *arguments)
{
    return replace_process(EXEC_SEARCHING, name, arguments, NULL);
}

int __gcov_execve(const char *path, char *const *arguments, char *const *variables)
{
    return replace_process(EXEC_WITH_VARIABLES, path, arguments, variables);
}

#define LIST_FORM(name, form)                                                                      \
    int name(const char *path, char *first, ...)                                                   \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int result = replace_by_list(form, path, first, rest);                                     \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

LIST_FORM(__gcov_execl, EXEC_PLAIN)
LIST_FORM(__gcov_execlp, EXEC_SEARCHING)
LIST_FORM(__gcov_execle, EXEC_WITH_VARIABLES)
