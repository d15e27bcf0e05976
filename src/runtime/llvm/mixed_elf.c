/* Linked in when the link has renamed the plain bias of some objects, whose threads then share
 * counters. */
#include "runtime/llvm/profile.h"
#include "runtime/process/module.h"

PCC_PULLED_BY(pcc_llvm_mixed, "");

static void mark_mixed(void)
{
    pcc_profile.has_shared_code = true;
}
PCC_AT_START(1, mark_mixed);
