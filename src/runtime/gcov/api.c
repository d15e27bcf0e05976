/* The calls of <gcov.h>, those that clang puts around each exec, and profcc's own. */
#include "profcc/profcc.h"
#include "runtime/gcov/lifecycle.h"

/* Some programs define these themselves. GNU ld mishandles weak definitions in COFF. */
#ifdef _WIN32
#define REPLACEABLE
#define EXPORTED
#else
#define REPLACEABLE __attribute__((weak))
#define EXPORTED __attribute__((visibility("protected")))
#endif

/* A host may look these up in a plugin. The module's own calls always stay in it. */
REPLACEABLE EXPORTED void __gcov_dump(void);
REPLACEABLE EXPORTED void __gcov_reset(void);

REPLACEABLE void llvm_writeout_files(void);
REPLACEABLE void llvm_reset_counters(void);

void __gcov_dump(void)
{
    pcc_gcov_do_everywhere(GCOV_DUMP);
}

void __gcov_reset(void)
{
    pcc_gcov_do_everywhere(GCOV_RESET);
}

void llvm_writeout_files(void)
{
    pcc_gcov_before_exec();
}

void llvm_reset_counters(void)
{
    pcc_gcov_after_exec();
}

REPLACEABLE int profcc_is_live(void)
{
    return pcc_gcov_path() != NULL;
}

REPLACEABLE const char *profcc_file_name(void)
{
    return pcc_gcov_path();
}

REPLACEABLE void profcc_reset(void)
{
    pcc_gcov_do(GCOV_RESET);
}

REPLACEABLE int profcc_sync(void)
{
    return pcc_gcov_sync();
}
