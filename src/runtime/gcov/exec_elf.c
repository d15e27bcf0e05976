/* gcc does not know the calls of exec by name in strict C, so the linker sends them here too. */
#include "runtime/gcov/lifecycle.h"
#include "runtime/process/exec.h"

static int replace_wrapped(enum exec_form form, const char *path, char *const *arguments,
                           char *const *variables)
{
    pcc_gcov_before_exec();
    int result = exec_really(form, path, arguments, variables);
    pcc_gcov_do_everywhere(GCOV_RESTART);
    return result;
}

EXEC_WRAPPERS(replace_wrapped)
