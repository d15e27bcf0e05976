/* Linked in when the link knows that the threads of some objects share counters: they record
 * -fprofile-update=single, or it has renamed their plain bias. */
#include "runtime/llvm/options.h"
#include "runtime/llvm/profile.h"
#include "runtime/process/module.h"

PCC_PULLED_BY(pcc_llvm_mixed, "");

static void mark_mixed(void)
{
    pcc_profile.has_shared_code = true;
}
PCC_OPTION(mark_mixed);
