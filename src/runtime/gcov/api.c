/* The calls of <gcov.h>, and profcc's own. */
#include "profcc/profcc.h"
#include "runtime/gcov/keeper.h"

/* Some programs bring stand-ins for these two. GNU ld mishandles weak definitions in COFF. */
#ifdef _WIN32
#define REPLACEABLE
#else
#define REPLACEABLE __attribute__((weak))
#endif

REPLACEABLE void __gcov_dump(void);
REPLACEABLE void __gcov_reset(void);

void __gcov_dump(void)
{
    pcc_keepers_do(KEEPER_DUMP);
}

void __gcov_reset(void)
{
    pcc_keepers_do(KEEPER_RESET);
}

REPLACEABLE int profcc_is_live(void)
{
    return pcc_keeper_path() != NULL;
}

REPLACEABLE const char *profcc_file_name(void)
{
    return pcc_keeper_path();
}

REPLACEABLE void profcc_reset(void)
{
    pcc_keeper_do(KEEPER_RESET);
}

REPLACEABLE int profcc_sync(void)
{
    return pcc_keeper_sync();
}
