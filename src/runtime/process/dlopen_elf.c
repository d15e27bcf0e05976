/* The linker sends the module's calls of dlopen here, so that the runtime and an observer can
 * look at the new code. A wrapper of the program's own takes precedence. */
#include "runtime/process/process.h"

#ifdef PROFCC_WRAPS_DLOPEN

enum {
    DEEP_BINDING = 8
};

void *__real_dlopen(const char *name, int flags);
__attribute__((weak)) void *__wrap_dlopen(const char *name, int flags);

void *__wrap_dlopen(const char *name, int flags)
{
    pcc_process_announce(NOTICE_DLOPEN);
    if (flags & DEEP_BINDING) /* its calls will go around the program's pthread_create */
        pcc_process_expect_unseen_threads();
    void *library = __real_dlopen(name, flags);
    if (library)
        pcc_process_notice_dlopen();
    pcc_process_announce(NOTICE_LOADED);
    return library;
}

#endif
