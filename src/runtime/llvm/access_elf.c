/* Linked in where an import of these calls is no sign that the program makes them. The spares are
 * then reserved at the first call, and not at the start. */
#include "runtime/llvm/options.h"
#include "runtime/llvm/profile.h"
#include "runtime/llvm/spares.h"
#include "runtime/process/module.h"
#include "runtime/process/mutex.h"
#include "runtime/process/process.h"

#include <sys/auxv.h>
#include <sys/types.h>

PCC_PULLED_BY(pcc_llvm_access, "");

static void mark_watching(void)
{
    pcc_profile.watches_access = true;
}
PCC_OPTION(mark_watching);

static void prepare(void)
{
    struct pcc_profile *profile = &pcc_profile;
    struct pcc_turn turn;
    if (getauxval(AT_EUID) != 0 || pcc_process_is_filtered())
        return;
    if (pcc_take_turn(&turn, &profile->mutex, false) && profile->view && !profile->in_memory &&
        !pcc_module_is_confined(profile->path.bytes))
        pcc_spares_reserve(MAX_SPARES);
    pcc_end_turn(&turn);
}

#define WRAP(name, parameters, arguments)                                                          \
    int __real_##name parameters;                                                                  \
    __attribute__((weak)) int __wrap_##name parameters;                                            \
    int __wrap_##name parameters                                                                   \
    {                                                                                              \
        prepare();                                                                                 \
        return __real_##name arguments;                                                            \
    }

WRAP(setuid, (uid_t user), (user))
WRAP(seteuid, (uid_t user), (user))
WRAP(setreuid, (uid_t real, uid_t effective), (real, effective))
WRAP(setresuid, (uid_t real, uid_t effective, uid_t saved), (real, effective, saved))
WRAP(chroot, (const char *path), (path))
