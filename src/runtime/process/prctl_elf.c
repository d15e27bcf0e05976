/* The linker sends the module's calls of prctl here, so that the runtime learns of a seccomp filter
 * before its own system calls can meet it. A wrapper of the program's own takes precedence. */
#include "runtime/process/process.h"

#include <stdarg.h>
#include <sys/prctl.h>

#ifndef PR_SET_NO_NEW_PRIVS
#define PR_SET_NO_NEW_PRIVS 38
#endif
#ifndef PR_SET_MDWE
#define PR_SET_MDWE 65
#endif
#ifndef PR_SET_PTRACER
#define PR_SET_PTRACER 0x59616d61
#endif

int __real_prctl(int option, ...);
__attribute__((weak)) int __wrap_prctl(int option, ...);

static bool restricts_code(int option)
{
    return option == PR_SET_SECCOMP || option == PR_SET_NO_NEW_PRIVS || option == PR_SET_MDWE;
}

void pcc_process_expect_prctl(int option)
{
    if (!restricts_code(option))
        return;
    pcc_process_end_thread_sets();
    pcc_process_raise_filter(PCC_FILTER_POSSIBLE);
}

int __wrap_prctl(int option, ...)
{
    unsigned long values[4];
    va_list rest;
    va_start(rest, option);
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        values[i] = va_arg(rest, unsigned long);
    va_end(rest);
    if (option == PR_SET_PTRACER)
        pcc_process_announce(NOTICE_TRACER);
    if (restricts_code(option))
        pcc_process_end_thread_sets();
    int result = __real_prctl(option, values[0], values[1], values[2], values[3]);
    if (result == 0 && option == PR_SET_SECCOMP)
        pcc_process_raise_filter(PCC_FILTER_PRESENT);
    if (result == 0 && option == PR_SET_NO_NEW_PRIVS) /* the first step of seccomp(2) too */
        pcc_process_raise_filter(PCC_FILTER_POSSIBLE);
    return result;
}
