/* Linked in when the program names the counters' section, where it must see every thread's counts.
 */
#include "runtime/llvm/options.h"
#include "runtime/llvm/profile.h"
#include "runtime/process/module.h"

PCC_PULLED_BY(pcc_llvm_reader, "");

static void mark_reader(void)
{
    pcc_profile.threads_share = true;
}
PCC_OPTION(mark_reader);
