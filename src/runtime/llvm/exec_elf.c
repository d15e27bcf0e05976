/* The linker sends the module's calls of exec here. */
#include "runtime/llvm/profile.h"
#include "runtime/process/exec.h"
#include "runtime/process/process.h"

static int replace_process(const struct exec_call *call)
{
    if (pcc_profile.forked && pcc_profile.name.has_process && pcc_profile_is_own())
        pcc_process_prepare_exec();
    pcc_process_announce(NOTICE_EXEC);
    pcc_process_record_exec(1);
    int result = exec_really(call);
    pcc_process_record_exec(-1);
    return result;
}

EXEC_WRAPPERS(replace_process)
