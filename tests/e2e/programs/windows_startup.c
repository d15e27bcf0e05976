/* Stands in for the start-up code of Microsoft's C library: runs the initialiser tables, main or
 * a DLL's attachment, and the exit handlers. */
typedef int initialiser(void);

__declspec(dllimport) void __stdcall ExitProcess(unsigned status);
int __getmainargs(int *count, char ***arguments, char ***variables, int expand, int *mode);
int main(int argc, char **argv);
int atexit(void (*handler)(void));
void mainCRTStartup(void);
int __stdcall _DllMainCRTStartup(void *module, unsigned reason, void *reserved);

__attribute__((used, section(".CRT$XIA"))) static initialiser *const first_initialiser = 0;
__attribute__((used, section(".CRT$XIZ"))) static initialiser *const last_initialiser = 0;
__attribute__((used, section(".CRT$XCA"))) static initialiser *const first_constructor = 0;
__attribute__((used, section(".CRT$XCZ"))) static initialiser *const last_constructor = 0;

static void (*handlers[16])(void);
static int handler_count;

int atexit(void (*handler)(void))
{
    handlers[handler_count++] = handler;
    return 0;
}

static void begin(void)
{
    for (initialiser *const *volatile at = &first_initialiser; at != &last_initialiser; at++)
        if (*at && (*at)() != 0)
            ExitProcess(255);
    for (initialiser *const *volatile at = &first_constructor; at != &last_constructor; at++)
        if (*at)
            (*at)();
}

static void end(void)
{
    while (handler_count)
        handlers[--handler_count]();
}

#ifdef FOR_DLL
int __stdcall _DllMainCRTStartup(void *module, unsigned reason, void *reserved)
{
    (void)module;
    (void)reserved;
    if (reason <= 1)
        (reason ? begin : end)();
    return 1;
}
#else
void mainCRTStartup(void)
{
    int count;
    int mode = 0;
    char **arguments;
    char **variables;
    __getmainargs(&count, &arguments, &variables, 0, &mode);
    begin();
    int status = main(count, arguments);
    end();
    ExitProcess((unsigned)status);
}
#endif
