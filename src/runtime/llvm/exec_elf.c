/* The linker sends the module's calls of exec here. Wrappers of the program's own take precedence.
 */
#include "runtime/llvm/profile.h"
#include "runtime/process/exec.h"
#include "runtime/process/process.h"

#define WRAPPER __attribute__((weak))

int __real_execv(const char *path, char *const *arguments);
int __real_execvp(const char *name, char *const *arguments);
int __real_execve(const char *path, char *const *arguments, char *const *variables);
WRAPPER int __wrap_execv(const char *path, char *const *arguments);
WRAPPER int __wrap_execvp(const char *name, char *const *arguments);
WRAPPER int __wrap_execve(const char *path, char *const *arguments, char *const *variables);
WRAPPER int __wrap_execl(const char *path, char *first, ...);
WRAPPER int __wrap_execlp(const char *path, char *first, ...);
WRAPPER int __wrap_execle(const char *path, char *first, ...);

static int replace_process(enum exec_form form, const char *path, char *const *arguments,
                           char *const *variables)
{
    if (pcc_profile.forked && pcc_profile.name.has_process && pcc_profile_is_own())
        pcc_process_prepare_exec();
    pcc_process_announce(NOTICE_EXEC);
    return form == EXEC_PLAIN       ? __real_execv(path, arguments)
           : form == EXEC_SEARCHING ? __real_execvp(path, arguments)
                                    : __real_execve(path, arguments, variables);
}

int __wrap_execv(const char *path, char *const *arguments)
{
    return replace_process(EXEC_PLAIN, path, arguments, NULL);
}

int __wrap_execvp(const char *name, char *const *arguments)
{
    return replace_process(EXEC_SEARCHING, name, arguments, NULL);
}

int __wrap_execve(const char *path, char *const *arguments, char *const *variables)
{
    return replace_process(EXEC_WITH_VARIABLES, path, arguments, variables);
}

EXEC_LIST_FORM(__wrap_execl, replace_process, EXEC_PLAIN)
EXEC_LIST_FORM(__wrap_execlp, replace_process, EXEC_SEARCHING)
EXEC_LIST_FORM(__wrap_execle, replace_process, EXEC_WITH_VARIABLES)
