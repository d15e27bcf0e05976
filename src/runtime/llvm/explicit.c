/* Linked in when the build asked for continuous mode by name. */
#include "runtime/llvm/profile.h"
#include "runtime/module.h"

PCC_PULLED_BY(pcc_llvm_explicit, "");

static void mark_explicit(void)
{
    pcc_profile.explicit_build = true;
}
PCC_AT_START(1, mark_explicit);
