/* Brings the forms of exec to one function of the runtime, and from there to the C library. */
#ifndef RUNTIME_PROCESS_EXEC_H
#define RUNTIME_PROCESS_EXEC_H

#include "runtime/process/module.h"

#include <stdarg.h>
#include <stddef.h>

enum exec_form {
    EXEC_PLAIN,
    EXEC_SEARCHING,
    EXEC_WITH_VARIABLES,
    EXEC_SEARCHING_WITH_VARIABLES,
    EXEC_BY_DESCRIPTOR,
    EXEC_AT
};

struct exec_call {
    enum exec_form form;
    const char *path;
    char *const *arguments;
    char *const *variables;
    int descriptor, flags;
};

typedef int exec_function(const struct exec_call *call);

static inline int exec_by_array(exec_function *replace_process, enum exec_form form,
                                const char *path, char *const *arguments, char *const *variables)
{
    return replace_process(&(struct exec_call){form, path, arguments, variables, 0, 0});
}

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
    return exec_by_array(replace_process, form, path, arguments,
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

/* Some systems lack execvpe, fexecve or execveat, so programs bring their own, which a --wrap would
 * keep out of the link. The module's imports of those are rebound, if they are the C library's. */
void pcc_rebind_execs(exec_function *replace_process);
int pcc_exec_rebound(const struct exec_call *call);

static inline int exec_really(const struct exec_call *call)
{
    switch (call->form) {
    case EXEC_PLAIN:
        return __real_execv(call->path, call->arguments);
    case EXEC_SEARCHING:
        return __real_execvp(call->path, call->arguments);
    case EXEC_WITH_VARIABLES:
        return __real_execve(call->path, call->arguments, call->variables);
    default:
        return pcc_exec_rebound(call);
    }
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
        return exec_by_array(function, EXEC_PLAIN, path, arguments, NULL);                         \
    }                                                                                              \
    int __wrap_execvp(const char *name, char *const *arguments)                                    \
    {                                                                                              \
        return exec_by_array(function, EXEC_SEARCHING, name, arguments, NULL);                     \
    }                                                                                              \
    int __wrap_execve(const char *path, char *const *arguments, char *const *variables)            \
    {                                                                                              \
        return exec_by_array(function, EXEC_WITH_VARIABLES, path, arguments, variables);           \
    }                                                                                              \
    static void watch_execs(void)                                                                  \
    {                                                                                              \
        pcc_rebind_execs(function);                                                                \
    }                                                                                              \
    PCC_AT_START(4, watch_execs);                                                                  \
    EXEC_LIST_FORM(__wrap_execl, function, EXEC_PLAIN)                                             \
    EXEC_LIST_FORM(__wrap_execlp, function, EXEC_SEARCHING)                                        \
    EXEC_LIST_FORM(__wrap_execle, function, EXEC_WITH_VARIABLES)

#endif
