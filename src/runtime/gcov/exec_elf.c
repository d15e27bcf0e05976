/* clang puts calls of its own around each exec that it compiles. The linker sends every exec here
 * too, since gcc does not know them by name in strict C. */
#include "runtime/gcov/lifecycle.h"
#include "runtime/process/exec.h"

/* A thread has been through clang's call, and is about to come to the linker's. */
static bool is_announced;

static void prepare_exec(bool records)
{
    if (records)
        pcc_process_record_exec(1);
    pcc_process_announce(NOTICE_EXEC);
    pcc_gcov_do_everywhere(GCOV_FINISH);
}

static void resume_after_exec(bool records)
{
    pcc_gcov_do_everywhere(GCOV_RESTART);
    if (records)
        pcc_process_record_exec(-1);
}

void pcc_gcov_before_exec(void)
{
    prepare_exec(true);
    is_announced = true;
}

void pcc_gcov_after_exec(void)
{
    is_announced = false;
    resume_after_exec(true);
}

static int replace_wrapped(const struct exec_call *call)
{
    bool records = !is_announced;
    is_announced = false;
    prepare_exec(records);
    int result = exec_really(call);
    resume_after_exec(records);
    return result;
}

EXEC_WRAPPERS(replace_wrapped)
