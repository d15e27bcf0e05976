/* Turns the forms of exec that take a list into those that take an array. */
#ifndef RUNTIME_PROCESS_EXEC_H
#define RUNTIME_PROCESS_EXEC_H

#include "runtime/process/module.h"

#include <stdarg.h>
#include <stddef.h>

enum exec_form {
    EXEC_PLAIN,
    EXEC_SEARCHING,
    EXEC_WITH_VARIABLES,
    EXEC_SEARCHING_WITH_VARIABLES
};

typedef int exec_function(enum exec_form form, const char *path, char *const *arguments,
                          char *const *variables);

static inline int exec_by_list(exec_function *replace_process, enum exec_form form,
                               const char *path, char *first, va_list rest)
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

#define EXEC_LIST_FORM(name, function, form)                                                       \
    int name(const char *path, char *first, ...)                                                   \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int result = exec_by_list(function, form, path, first, rest);                              \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

/* For a link with the --wrap of each form. */
int __real_execv(const char *path, char *const *arguments);
int __real_execvp(const char *name, char *const *arguments);
int __real_execve(const char *path, char *const *arguments, char *const *variables);

/* Programs bring an execvpe of their own for systems that lack it, and a --wrap would keep that
 * out of the link. So the module's import is rebound, if it is of the C library's. */
void pcc_rebind_execvpe(exec_function *replace_process);
extern int (*pcc_real_execvpe)(const char *name, char *const *arguments, char *const *variables);

static inline int exec_really(enum exec_form form, const char *path, char *const *arguments,
                              char *const *variables)
{
    if (form == EXEC_SEARCHING_WITH_VARIABLES)
        return pcc_real_execvpe(path, arguments, variables);
    if (form == EXEC_WITH_VARIABLES)
        return __real_execve(path, arguments, variables);
    return form == EXEC_PLAIN ? __real_execv(path, arguments) : __real_execvp(path, arguments);
}

/* Wrappers of the program's own take precedence. */
#define EXEC_WRAPPER __attribute__((weak)) int
#define EXEC_WRAPPERS(function)                                                                    \
    EXEC_WRAPPER __wrap_execv(const char *path, char *const *arguments);                           \
    EXEC_WRAPPER __wrap_execvp(const char *name, char *const *arguments);                          \
    EXEC_WRAPPER __wrap_execve(const char *path, char *const *arguments, char *const *variables);  \
    EXEC_WRAPPER __wrap_execl(const char *path, char *first, ...);                                 \
    EXEC_WRAPPER __wrap_execlp(const char *path, char *first, ...);                                \
    EXEC_WRAPPER __wrap_execle(const char *path, char *first, ...);                                \
    int __wrap_execv(const char *path, char *const *arguments)                                     \
    {                                                                                              \
        return function(EXEC_PLAIN, path, arguments, NULL);                                        \
    }                                                                                              \
    int __wrap_execvp(const char *name, char *const *arguments)                                    \
    {                                                                                              \
        return function(EXEC_SEARCHING, name, arguments, NULL);                                    \
    }                                                                                              \
    int __wrap_execve(const char *path, char *const *arguments, char *const *variables)            \
    {                                                                                              \
        return function(EXEC_WITH_VARIABLES, path, arguments, variables);                          \
    }                                                                                              \
    static void watch_execvpe(void)                                                                \
    {                                                                                              \
        pcc_rebind_execvpe(function);                                                              \
    }                                                                                              \
    PCC_AT_START(4, watch_execvpe);                                                                \
    EXEC_LIST_FORM(__wrap_execl, function, EXEC_PLAIN)                                             \
    EXEC_LIST_FORM(__wrap_execlp, function, EXEC_SEARCHING)                                        \
    EXEC_LIST_FORM(__wrap_execle, function, EXEC_WITH_VARIABLES)

#endif
