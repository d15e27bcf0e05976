#include "runtime/unwind/hooks.h"

#include "runtime/process/imports.h"
#include "runtime/process/module.h"
#include "runtime/unwind/events.h"

#ifdef PROFCC_STATIC

void pcc_hooks_rebind(bool is_settled)
{
    (void)is_settled;
}

#else

#include <dlfcn.h>

#define HOOK_NAME(name, effect) #name "\0"
#define SILENT_NAMES "_Unwind_SetIP\0longjmp\0_longjmp\0siglongjmp\0__longjmp_chk\0"

void *__real_dlopen(const char *name, int flags);

typedef void function(void);

static struct {
    size_t count;
    uint64_t unloads;
} known;

/* What the loader gives the image for that name. A plugin's libraries may be hidden from the
 * program.
 */
static function *look_up(const struct dl_phdr_info *image, const char *name)
{
    function *result;
    void *found = dlsym(pcc_module_is_image(image->dlpi_phdr) ? RTLD_NEXT : RTLD_DEFAULT, name);
    void *library = found ? NULL : __real_dlopen(image->dlpi_name, RTLD_LAZY | RTLD_NOLOAD);
    if (library) {
        found = dlsym(library, name);
        dlclose(library);
    }
    if (library || !found)
        dlerror();
    pcc_copy((void *)&result, (void *)&found, sizeof result);
    return result;
}

static enum pcc_hook hook_named(const char *name)
{
    enum pcc_hook hook = 0;
    for (const char *names = ALL_HOOKS(HOOK_NAME); !pcc_same(names, name, pcc_length(names) + 1);
         names += pcc_length(names) + 1)
        hook++;
    return hook;
}

/* An unwinder that came with a plugin may have gone with it. */
static bool is_gone(function *known_function)
{
    Dl_info place;
    void *address;
    pcc_copy((void *)&address, (void *)&known_function, sizeof address);
    return !address || !dladdr(address, &place) || place.dli_saddr != address;
}

static bool rebind(const struct pcc_import *import)
{
    enum pcc_hook hook = hook_named(import->name);
    function **next = &pcc_hooked.next[hook];
    if (*import->slot == pcc_hook_entry(hook) ||
        (pcc_hooked.is_wrapped[hook] && pcc_module_is_image(import->image->dlpi_phdr)))
        return false;
    bool is_unwinders = hook < UNWINDER_HOOK_COUNT;
    function *target = *next && !is_unwinders ? *next : look_up(import->image, import->name);
    if (target && target != *next && is_gone(*next)) {
        if (hook == HOOK__Unwind_SetIP) {
            pcc_hooked.frame_address = look_up(import->image, "_Unwind_GetCFA");
            pcc_hooked.resume = look_up(import->image, "_Unwind_Resume");
        }
        *next = target;
    }
    if (target && target == *next && (*import->slot == target || pcc_import_is_unbound(import)))
        pcc_import_rebind(import, pcc_hook_entry(hook));
    else if (target && is_unwinders)
        pcc_event_gap();
    return false;
}

static bool is_not_rebound(const struct pcc_import *import)
{
    return *import->slot != pcc_hook_entry(hook_named(import->name)) &&
           !pcc_module_is_image(import->image->dlpi_phdr);
}

struct visit {
    size_t count;
    uint64_t unloads;
    bool is_settled, has_gap;
};

static int visit_image(struct dl_phdr_info *image, size_t size, void *context)
{
    struct visit *visit = context;
    (void)size;
    visit->unloads = image->dlpi_subs;
    if (visit->count++ < known.count && visit->unloads == known.unloads)
        return 0;
    if (visit->is_settled)
        pcc_imports_find(image, ALL_HOOKS(HOOK_NAME), rebind);
    else
        visit->has_gap |= pcc_imports_find(image, SILENT_NAMES, is_not_rebound);
    return 0;
}

void pcc_hooks_rebind(bool is_settled)
{
    struct visit visit = {0, 0, is_settled, false};
    dl_iterate_phdr(visit_image, &visit);
    if (visit.has_gap)
        pcc_event_gap();
    if (is_settled) {
        known.count = visit.count;
        known.unloads = visit.unloads;
    }
}

#endif
