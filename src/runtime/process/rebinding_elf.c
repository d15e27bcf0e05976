#include "runtime/process/rebinding.h"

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

/* C leaves the name to programs, so it may be a library's own function. */
static bool rebind_clone(const struct pcc_import *import)
{
    void *found = dlsym(RTLD_DEFAULT, "clone");
    Dl_info place;
    if (!found || !dladdr(found, &place) || !place.dli_fname)
        return false;
    const char *library = place.dli_fname + pcc_base_offset(place.dli_fname);
    if (!pcc_after(library, "libc.so") && !pcc_after(library, "ld-musl"))
        return false;
    pcc_copy((void *)&real_clone, (void *)&found, sizeof real_clone);
    pcc_import_rebind(import, (void (*)(void))notice_clone);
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

#else

void pcc_rebind_thread_starts(void)
{
}

#endif
