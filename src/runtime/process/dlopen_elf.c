/* The linker sends the module's calls of dlopen here, so that an observer can look at the new code
 * before it runs. A wrapper of the program's own takes precedence. */
#include "runtime/process/process.h"

#ifdef PROFCC_WRAPS_DLOPEN

void *__real_dlopen(const char *name, int flags);
__attribute__((weak)) void *__wrap_dlopen(const char *name, int flags);

void *__wrap_dlopen(const char *name, int flags)
{
    pcc_process_announce(NOTICE_DLOPEN);
    void *library = __real_dlopen(name, flags);
    pcc_process_announce(NOTICE_LOADED);
    return library;
}

#endif
