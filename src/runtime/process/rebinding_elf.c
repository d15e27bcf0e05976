#include "runtime/process/rebinding.h"

#include "runtime/process/exec.h"
#include "runtime/process/imports.h"
#include "runtime/process/module.h"
#include "runtime/process/process.h"
#include "runtime/process/thread_hook.h"

#include <dlfcn.h>
#include <sched.h>

#ifdef PROFCC_WRAPS_DLOPEN /* so the link has dlsym */

typedef int cloner(int (*function)(void *), void *stack, int flags, void *argument, void *parent_id,
                   void *storage, void *child_id);

static cloner *real_clone;

static int notice_clone(int (*function)(void *), void *stack, int flags, void *argument,
                        void *parent_id, void *storage, void *child_id)
{
    if (!(flags & CLONE_VFORK))
        pcc_process_expect_clone();
    return real_clone(function, stack, flags, argument, parent_id, storage, child_id);
}

/* C leaves these names to programs, so one may be a library's own function, which stays. `real`
 * is the address of a pointer to a function. */
static void rebind_c_library_call(const struct pcc_import *import, void *real,
                                  void (*function)(void))
{
    void *found = dlsym(RTLD_DEFAULT, import->name);
    Dl_info place;
    if (!found || !dladdr(found, &place) || !place.dli_fname)
        return;
    const char *library = place.dli_fname + pcc_base_offset(place.dli_fname);
    if (!pcc_after(library, "libc.so") && !pcc_after(library, "ld-musl"))
        return;
    pcc_copy(real, (void *)&found, sizeof found);
    pcc_import_rebind(import, function);
}

static bool rebind_clone(const struct pcc_import *import)
{
    rebind_c_library_call(import, (void *)&real_clone, (void (*)(void))notice_clone);
    return false;
}

static bool rebind_thread_start(const struct pcc_import *import)
{
    pcc_import_rebind(import, *import->name == 'p' ? pcc_thread_hook.posix : pcc_thread_hook.c11);
    return false;
}

static int rebind_image(struct dl_phdr_info *image, size_t size, void *is_alone)
{
    bool is_own = pcc_module_is_image(image->dlpi_phdr);
    (void)size;
    if (!is_own && !*(bool *)is_alone)
        return 0;
    if (!pcc_image_is_toolchains(image))
        pcc_imports_find(image, "clone\0", rebind_clone);
    if (!is_own && pcc_thread_hook.is_hidden)
        pcc_imports_find(image, THREAD_START_NAMES, rebind_thread_start);
    return 0;
}

/* Another thread could be in the middle of loading an image. */
void pcc_rebind_thread_starts(void)
{
    bool is_alone = pcc_module_is_program() && pcc_process_is_alone();
    dl_iterate_phdr(rebind_image, &is_alone);
}

static exec_function *exec_replacement;
static int (*real_execvpe)(const char *name, char *const *arguments, char *const *variables);
static int (*real_fexecve)(int file, char *const *arguments, char *const *variables);
static int (*real_execveat)(int folder, const char *path, char *const *arguments,
                            char *const *variables, int flags);

static int notice_execvpe(const char *name, char *const *arguments, char *const *variables)
{
    return exec_by_array(exec_replacement, EXEC_SEARCHING_WITH_VARIABLES, name, arguments,
                         variables);
}

static int notice_fexecve(int file, char *const *arguments, char *const *variables)
{
    return exec_replacement(
        &(struct exec_call){EXEC_BY_DESCRIPTOR, NULL, arguments, variables, file, 0});
}

static int notice_execveat(int folder, const char *path, char *const *arguments,
                           char *const *variables, int flags)
{
    return exec_replacement(
        &(struct exec_call){EXEC_AT, path, arguments, variables, folder, flags});
}

int pcc_exec_rebound(const struct exec_call *call)
{
    if (call->form == EXEC_BY_DESCRIPTOR)
        return real_fexecve(call->descriptor, call->arguments, call->variables);
    if (call->form == EXEC_AT)
        return real_execveat(call->descriptor, call->path, call->arguments, call->variables,
                             call->flags);
    return real_execvpe(call->path, call->arguments, call->variables);
}

static bool rebind_exec(const struct pcc_import *import)
{
    int error = pcc_enter();
    if (pcc_process_is_filtered()) {
        pcc_leave(error);
        return true;
    }
    if (pcc_after(import->name, "execvpe"))
        rebind_c_library_call(import, (void *)&real_execvpe, (void (*)(void))notice_execvpe);
    else if (pcc_after(import->name, "fexecve"))
        rebind_c_library_call(import, (void *)&real_fexecve, (void (*)(void))notice_fexecve);
    else
        rebind_c_library_call(import, (void *)&real_execveat, (void (*)(void))notice_execveat);
    pcc_leave(error);
    return false;
}

void pcc_rebind_execs(exec_function *replace_process)
{
    struct dl_phdr_info image;
    exec_replacement = replace_process;
    pcc_module_image(&image);
    pcc_imports_find(&image, "execvpe\0fexecve\0execveat\0", rebind_exec);
}

#else

void pcc_rebind_execs(exec_function *replace_process)
{
    (void)replace_process;
}

/* Nothing has been rebound, so nothing comes here. */
int pcc_exec_rebound(const struct exec_call *call)
{
    (void)call;
    return -1;
}

void pcc_rebind_thread_starts(void)
{
}

#endif
