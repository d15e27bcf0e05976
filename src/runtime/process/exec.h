/* Turns the forms of exec that take a list into those that take an array. */
#ifndef RUNTIME_PROCESS_EXEC_H
#define RUNTIME_PROCESS_EXEC_H

#include "os/os.h"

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
int __real_execvpe(const char *name, char *const *arguments, char *const *variables);

static inline int exec_really(enum exec_form form, const char *path, char *const *arguments,
                              char *const *variables)
{
    if (form == EXEC_SEARCHING_WITH_VARIABLES)
        return __real_execvpe(path, arguments, variables);
    if (form == EXEC_WITH_VARIABLES)
        return __real_execve(path, arguments, variables);
    return form == EXEC_PLAIN ? __real_execv(path, arguments) : __real_execvp(path, arguments);
}

/* A program may have an execvpe of its own that calls another form, which is still one exec. A
 * child of vfork leaves its id behind, so a flag would not do. */
static inline int exec_once(exec_function *replace_process, enum exec_form form, const char *path,
                            char *const *arguments, char *const *variables)
{
    static uint32_t searcher;
    if (searcher && searcher == pcc_process_id())
        return exec_really(form, path, arguments, variables);
    searcher = form == EXEC_SEARCHING_WITH_VARIABLES ? pcc_process_id() : 0;
    int result = replace_process(form, path, arguments, variables);
    searcher = 0;
    return result;
}

/* Wrappers of the program's own take precedence. */
#define EXEC_WRAPPER __attribute__((weak)) int
#define EXEC_WRAPPERS(function)                                                                    \
    EXEC_WRAPPER __wrap_execv(const char *path, char *const *arguments);                           \
    EXEC_WRAPPER __wrap_execvp(const char *name, char *const *arguments);                          \
    EXEC_WRAPPER __wrap_execve(const char *path, char *const *arguments, char *const *variables);  \
    EXEC_WRAPPER __wrap_execvpe(const char *name, char *const *arguments, char *const *variables); \
    EXEC_WRAPPER __wrap_execl(const char *path, char *first, ...);                                 \
    EXEC_WRAPPER __wrap_execlp(const char *path, char *first, ...);                                \
    EXEC_WRAPPER __wrap_execle(const char *path, char *first, ...);                                \
    static int replace_once(enum exec_form form, const char *path, char *const *arguments,         \
                            char *const *variables)                                                \
    {                                                                                              \
        return exec_once(function, form, path, arguments, variables);                              \
    }                                                                                              \
    int __wrap_execv(const char *path, char *const *arguments)                                     \
    {                                                                                              \
        return replace_once(EXEC_PLAIN, path, arguments, NULL);                                    \
    }                                                                                              \
    int __wrap_execvp(const char *name, char *const *arguments)                                    \
    {                                                                                              \
        return replace_once(EXEC_SEARCHING, name, arguments, NULL);                                \
    }                                                                                              \
    int __wrap_execve(const char *path, char *const *arguments, char *const *variables)            \
    {                                                                                              \
        return replace_once(EXEC_WITH_VARIABLES, path, arguments, variables);                      \
    }                                                                                              \
    int __wrap_execvpe(const char *name, char *const *arguments, char *const *variables)           \
    {                                                                                              \
        return replace_once(EXEC_SEARCHING_WITH_VARIABLES, name, arguments, variables);            \
    }                                                                                              \
    EXEC_LIST_FORM(__wrap_execl, replace_once, EXEC_PLAIN)                                         \
    EXEC_LIST_FORM(__wrap_execlp, replace_once, EXEC_SEARCHING)                                    \
    EXEC_LIST_FORM(__wrap_execle, replace_once, EXEC_WITH_VARIABLES)

#endif
