/* A DLL that loads and frees plugin.dll under the loader's lock, while new threads queue for it. */
#define IMPORT __declspec(dllimport)

IMPORT void *__stdcall CreateThread(void *security, __SIZE_TYPE__ stack,
                                    unsigned(__stdcall *start)(void *), void *argument,
                                    unsigned flags, unsigned *id);
IMPORT int __stdcall FreeLibrary(void *library);
IMPORT void (*__stdcall GetProcAddress(void *library, const char *name))(long);
IMPORT void *__stdcall LoadLibraryA(const char *name);
IMPORT void __stdcall Sleep(unsigned milliseconds);
int _write(int descriptor, const void *from, unsigned size);

static unsigned __stdcall say_ready(void *unused)
{
    (void)unused;
    Sleep(200); /* for any thread that is left to run into the unloaded code */
    _write(1, "ready\n", 6);
    return 0;
}

__attribute__((constructor)) static void construct(void)
{
    void *plugin = LoadLibraryA("plugin.dll");
    GetProcAddress(plugin, "in_library")(3);
    Sleep(200);
    CreateThread(0, 0, say_ready, 0, 0, 0);
    Sleep(200);
    FreeLibrary(plugin);
}
