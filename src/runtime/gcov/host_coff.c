/* The snapshot mechanism. Windows cannot map a file over a program's own data, so the counters are
 * copied to the journal: by a thread at intervals, on a fault, and at the end. */
#include "runtime/gcov/keeper.h"

#include "runtime/kernel32.h"
#include "runtime/module.h"
#include "runtime/os.h"

enum {
    SNAPSHOT_MILLISECONDS = 50, /* half of what is promised, as timers run late */
    PROCESS_DETACH = 0,
    PROCESS_ATTACH = 1,
    THREAD_ATTACH = 2
};

static intptr_t snapshot_thread;
static void *fault_handler;

void pcc_keepers_do(enum keeper_request request)
{
    pcc_keeper_do(request);
}

static uint32_t __stdcall take_snapshots(void *unused)
{
    (void)unused;
    while (fault_handler) {
        pcc_sleep(SNAPSHOT_MILLISECONDS);
        pcc_keeper_do(KEEPER_SNAPSHOT);
    }
    return 0;
}

/* The program may yet handle the fault, so this only looks on. */
static long __stdcall on_fault(uint32_t *const *exception)
{
    uint32_t code = **exception;
    if (code >> 28 == 0xc || code == 0x80000003U) /* the system's errors, and a breakpoint */
        pcc_keeper_do(KEEPER_SNAPSHOT);
    return 0;
}

/* Under the loader's lock, a thread cannot end by itself. This one holds nothing while asleep. */
static void end_thread(void)
{
    TerminateThread(snapshot_thread, 0);
    WaitForSingleObject(snapshot_thread, 1000);
    CloseHandle(snapshot_thread);
    snapshot_thread = 0;
}

static void stop_counting(void)
{
    if (!fault_handler)
        return;
    if (pcc_process_is_ending())
        pcc_keeper_forget_threads();
    pcc_keeper_do(KEEPER_FINISH);
    pcc_keeper_exclude(end_thread);
    RemoveVectoredExceptionHandler(fault_handler);
    fault_handler = NULL;
    if (pcc_module_is_unloading())
        pcc_keeper_unload();
}

static void __stdcall on_thread_end(void *unused)
{
    (void)unused;
    if (pcc_process_is_ending())
        stop_counting();
}

/* ExitProcess runs a DLL's atexit handlers, but not a program's. Windows tells the program of it
 * here. Wine 8 does not, but it does clean up the calling thread's fiber-local values. */
static void __stdcall on_loader_event(void *module, uint32_t event, void *unused)
{
    static uint32_t slot;
    (void)unused;
    if (module != GetModuleHandleA(NULL))
        return;
    if (event == PROCESS_ATTACH)
        slot = FlsAlloc(on_thread_end);
    if (event == PROCESS_ATTACH || event == THREAD_ATTACH)
        FlsSetValue(slot, module);
    if (event == PROCESS_DETACH)
        stop_counting();
}
__attribute__((used, section(".CRT$XLY"))) static void(__stdcall *const loader_entry)(
    void *, uint32_t, void *) = on_loader_event;

static void plan_end(void)
{
    pcc_module_at_end(stop_counting);
}
PCC_AT_START(2, plan_end);

/* After gcc's own constructors, which have priority 100. */
__attribute__((constructor(101))) static void start_counting(void)
{
    if (!pcc_keeper_start((struct pcc_pages){NULL, 0}))
        return;
    int saved = pcc_enter();
    fault_handler = AddVectoredExceptionHandler(1, on_fault);
    snapshot_thread = CreateThread(NULL, 0, take_snapshots, NULL, 0, NULL);
    pcc_leave(saved);
}
