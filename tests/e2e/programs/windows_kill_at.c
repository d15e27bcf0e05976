/* Linked into an x86-64 program, ends it at its Nth call of the functions below, which change
 * files. The variable KILL_AT gives N. Defining an import's pointer takes the place of kernel32's.
 */
#include <stdlib.h>
#include <windows.h>

typedef INT_PTR call(INT_PTR, INT_PTR, INT_PTR, INT_PTR, INT_PTR, INT_PTR, INT_PTR);

static call *count_and_find(const char *name)
{
    static long calls;
    char wanted[16] = "0";
    GetEnvironmentVariableA("KILL_AT", wanted, sizeof wanted);
    if (++calls == strtol(wanted, NULL, 10))
        TerminateProcess(GetCurrentProcess(), 42);
    return (call *)(void *)GetProcAddress(GetModuleHandleA("kernel32"), name);
}

#define COUNTED(name)                                                                              \
    static INT_PTR counted_##name(INT_PTR a, INT_PTR b, INT_PTR c, INT_PTR d, INT_PTR e,           \
                                  INT_PTR f, INT_PTR g)                                            \
    {                                                                                              \
        return count_and_find(#name)(a, b, c, d, e, f, g);                                         \
    }                                                                                              \
    call *__imp_##name = counted_##name

COUNTED(CreateFileW);
COUNTED(WriteFile);
COUNTED(MoveFileExW);
COUNTED(LockFileEx);
COUNTED(MapViewOfFile);
