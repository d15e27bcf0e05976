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
    bool has_started; /* any further image is a plugin, or has come with one */
} known;

static function *as_function(void *address)
{
    function *result;
    if (!address)
        dlerror();
    pcc_copy((void *)&result, (void *)&address, sizeof result);
    return result;
}

/* Among the image's own libraries. */
static function *look_up_near(const struct dl_phdr_info *image, const char *name)
{
    void *library = __real_dlopen(image->dlpi_name, RTLD_LAZY | RTLD_NOLOAD);
    function *found = as_function(library ? dlsym(library, name) : NULL);
    if (library)
        dlclose(library);
    return found;
}

/* What the loader gives the image for that name. A plugin's libraries may be hidden from the
 * program. */
static function *look_up(const struct dl_phdr_info *image, const char *name)
{
    function *found =
        as_function(dlsym(pcc_module_is_image(image->dlpi_phdr) ? RTLD_NEXT : RTLD_DEFAULT, name));
    return found ? found : look_up_near(image, name);
}

static enum pcc_hook hook_named(const char *name)
{
    enum pcc_hook hook = 0;
    for (const char *names = ALL_HOOKS(HOOK_NAME); !pcc_same(names, name, pcc_length(names) + 1);
         names += pcc_length(names) + 1)
        hook++;
    return hook;
}

static bool find_place(function *known_function, Dl_info *place)
{
    void *address;
    pcc_copy((void *)&address, (void *)&known_function, sizeof address);
    return address && dladdr(address, place) && place->dli_saddr == address;
}

/* An unwinder that came with a plugin may have gone with it. */
static bool is_gone(enum pcc_hook hook)
{
    Dl_info place;
    return !pcc_hooked.next[hook] ||
           (!pcc_hooked.is_wrapped[hook] && !find_place(pcc_hooked.next[hook], &place));
}

/* The name is not reserved, so a library may have its own use for it. */
static bool is_foreign_daemon(enum pcc_hook hook, function *target)
{
    Dl_info place;
    return hook == HOOK_daemon &&
           !(find_place(target, &place) &&
             pcc_after(place.dli_fname + pcc_base_offset(place.dli_fname), "libc."));
}

/* A plugin that was opened with RTLD_DEEPBIND prefers its own libraries. */
static bool is_bound_to(const struct pcc_import *import, function *target)
{
    if (*import->slot == target || !pcc_import_is_unbound(import))
        return *import->slot == target;
    function *near = known.has_started && !pcc_module_is_image(import->image->dlpi_phdr)
                         ? look_up_near(import->image, import->name)
                         : NULL;
    return !near || near == target;
}

/* A program may compare the address of a function that it keeps as a handler. Without its hook, an
 * end is only reported as abrupt. */
static bool rebind(const struct pcc_import *import)
{
    enum pcc_hook hook = hook_named(import->name);
    function **next = &pcc_hooked.next[hook];
    bool is_end = hook >= HOOK__exit && hook <= HOOK___assert_fail;
    if (*import->slot == pcc_hook_entry(hook) || (is_end && !import->is_for_calls) ||
        (pcc_hooked.is_wrapped[hook] && pcc_module_is_image(import->image->dlpi_phdr)))
        return false;
    bool is_unwinders = hook < UNWINDER_HOOK_COUNT;
    function *target = *next && !is_unwinders ? *next : look_up(import->image, import->name);
    if (!target || is_foreign_daemon(hook, target))
        return false;
    if (target != *next && is_gone(hook)) {
        if (hook == HOOK__Unwind_SetIP) {
            pcc_hooked.frame_address = look_up(import->image, "_Unwind_GetCFA");
            pcc_hooked.resume = look_up(import->image, "_Unwind_Resume");
        }
        *next = target;
    }
    if (target == *next && is_bound_to(import, target))
        pcc_import_rebind(import, pcc_hook_entry(hook));
    else if (is_unwinders || (hook < HOOK__exit && pcc_import_is_unbound(import)))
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
    if (!visit->is_settled) {
        visit->has_gap |= pcc_imports_find(image, SILENT_NAMES, is_not_rebound);
        return 0;
    }
    pcc_imports_find(image, ALL_HOOKS(HOOK_NAME), rebind);
    /* It has the personality routine of C. */
    if (pcc_after(image->dlpi_name + pcc_base_offset(image->dlpi_name), "libgcc_s."))
        pcc_imports_find_own(image, "_Unwind_SetIP\0", rebind);
    return 0;
}

void pcc_hooks_rebind(bool is_settled)
{
    struct visit visit = {0, 0, is_settled, false};
    dl_iterate_phdr(visit_image, &visit);
    if (visit.has_gap)
        pcc_event_gap();
    if (is_settled) {
        known.has_started = true;
        known.count = visit.count;
        known.unloads = visit.unloads;
    }
}

#endif
