/* Linked into what runs during a build, whose current folder is one of the sources. */
#include "runtime/llvm/options.h"
#include "runtime/llvm/profile.h"
#include "runtime/process/module.h"

PCC_PULLED_BY(pcc_llvm_beside, "");

static void mark_beside(void)
{
    pcc_profile.stays_beside_module = true;
}
PCC_OPTION(mark_beside);
