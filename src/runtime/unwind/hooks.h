/* The functions by which calls are left. The program's runtime gets between each and its callers:
 * by the linker's --wrap where the call does not go through the loader, and otherwise by rebinding.
 */
#ifndef RUNTIME_UNWIND_HOOKS_H
#define RUNTIME_UNWIND_HOOKS_H

#include <stdbool.h>

/* The loader's name of each, and what it does. */
#define UNWINDER_HOOKS(HOOK) HOOK(_Unwind_SetIP, LAND) HOOK(__cxa_begin_catch, CATCH)
#define COMMON_HOOKS(HOOK)                                                                         \
    HOOK(longjmp, JUMP)                                                                            \
    HOOK(_longjmp, JUMP)                                                                           \
    HOOK(siglongjmp, JUMP)                                                                         \
    HOOK(__longjmp_chk, JUMP)                                                                      \
    HOOK(_exit, END)                                                                               \
    HOOK(_Exit, END)                                                                               \
    HOOK(abort, ABORT)                                                                             \
    HOOK(__assert_fail, ABORT)                                                                     \
    HOOK(vfork, FORK)                                                                              \
    HOOK(pthread_exit, END_THREAD)                                                                 \
    HOOK(__pthread_unwind_next, HIDE)

/* This ends the parent by a call within the C library, which only a static link can wrap. */
#define DYNAMIC_HOOKS(HOOK) HOOK(daemon, DETACH)
#define ALL_HOOKS(HOOK) UNWINDER_HOOKS(HOOK) COMMON_HOOKS(HOOK) DYNAMIC_HOOKS(HOOK)

#define HOOK_NUMBER(name, effect) HOOK_##name,
enum pcc_hook {
    ALL_HOOKS(HOOK_NUMBER) HOOK_COUNT,
    UNWINDER_HOOK_COUNT = HOOK_longjmp
};

/* Where each hook goes on to, and two more of the unwinder's functions. NULL while not known. */
struct pcc_hooked {
    void (*next[HOOK_COUNT])(void);
    void (*frame_address)(void), (*resume)(void); /* _Unwind_GetCFA and _Unwind_Resume */
    bool is_wrapped[HOOK_COUNT];
};

extern struct pcc_hooked pcc_hooked;

void (*pcc_hook_entry(enum pcc_hook hook))(void);

/* Points the imports of the modules that are new at the hooks. */
void pcc_hooks_rebind(bool is_settled);

#endif
