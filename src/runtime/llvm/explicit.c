/* Linked in when the build asked for continuous mode by name. */
#include "format/signature.h"
#include "runtime/llvm/options.h"
#include "runtime/llvm/profile.h"
#include "runtime/process/module.h"

PCC_PULLED_BY(pcc_llvm_explicit, "");

static void mark_explicit(void)
{
    static const volatile char mark[] = EXPLICIT_TEXT; /* for `check` to find */
    pcc_profile.explicit_build = mark[0];
}
PCC_OPTION(mark_explicit);
