/* steps.c for Windows. It needs no headers, so that it builds without Microsoft's SDK. */
#define IMPORT __declspec(dllimport)

IMPORT int __stdcall TerminateProcess(void *process, unsigned status);
IMPORT void __stdcall ExitProcess(unsigned status);
IMPORT void *__stdcall LoadLibraryA(const char *name);
IMPORT int __stdcall FreeLibrary(void *library);
IMPORT void (*__stdcall GetProcAddress(void *library, const char *name))(long);
int strcmp(const char *left, const char *right);
long strtol(const char *text, char **end, int base);
int _read(int descriptor, void *to, unsigned size);
int _write(int descriptor, const void *from, unsigned size);
void in_library(long calls);
void profcc_reset(void);
void counted(void);

static volatile long sink;

__attribute__((noinline)) void counted(void)
{
    sink = 1;
}

__attribute__((constructor)) static void construct(void)
{
    sink = 2;
}

static void step_with_value(const char *step, const char *value)
{
    static void *plugin;
    long number = strtol(value, 0, 10);
    if (!strcmp(step, "count"))
        for (; number > 0; number--)
            counted();
    if (!strcmp(step, "load"))
        plugin = LoadLibraryA(value);
    if (!strcmp(step, "plugin")) {
        GetProcAddress(plugin, "in_library")(number);
        FreeLibrary(plugin);
    }
#ifdef WITH_LIBRARY
    if (!strcmp(step, "library"))
        in_library(number);
#endif
}

int main(int argc, char **argv)
{
    char byte;
    for (int i = 1; i < argc; i++) {
        if (!strcmp(argv[i], "terminate"))
            TerminateProcess((void *)-1, 42);
        else if (!strcmp(argv[i], "exit-process"))
            ExitProcess(7);
        else if (!strcmp(argv[i], "fault"))
            *(volatile int *)(__SIZE_TYPE__)(sink & 1) = 1;
        else if (!strcmp(argv[i], "ready"))
            _write(1, "ready\n", 6);
        else if (!strcmp(argv[i], "hold"))
            _read(0, &byte, 1);
#ifdef WITH_API
        else if (!strcmp(argv[i], "reset"))
            profcc_reset();
#endif
        else if (++i < argc)
            step_with_value(argv[i - 1], argv[i]);
    }
    return 0;
}
