/* Windows cannot map a file over a program's own data, so the counters are
 * copied to the journal: by a timer at intervals, on a fault, and at the end. */
#include "runtime/gcov/lifecycle.h"

#include "os/kernel32.h"
#include "os/os.h"
#include "os/report.h"
#include "runtime/process/module.h"

enum {
    COPY_MILLISECONDS = 50, /* half of what is promised, as timers run late */
    PROCESS_DETACH = 0,
    PROCESS_ATTACH = 1,
    THREAD_ATTACH = 2
};

/* Not a thread of our own: under the loader's lock, an unloading DLL could neither wait for one to
 * end, nor kill one that is queued for that lock. */
static void *timer;
static void *fault_handler;

void pcc_gcov_do_everywhere(enum gcov_request request)
{
    pcc_gcov_do(request);
}

void pcc_gcov_before_exec(void)
{
    pcc_gcov_do(GCOV_FINISH);
}

void pcc_gcov_after_exec(void)
{
    pcc_gcov_do_everywhere(GCOV_RESTART);
}

void pcc_gcov_bind_calls(const struct journal *journal)
{
    (void)journal;
}

void pcc_gcov_record_fork(void)
{
}

void pcc_gcov_watch_late_writers(const char *path)
{
    (void)path;
}

/* The journal has only a copy of the counters, and nothing would bring it up to date again. */
bool pcc_gcov_has_late_writers(const struct pcc_file *journal)
{
    (void)journal;
    return false;
}

static void __stdcall on_timer(void *call, void *context, void *source)
{
    (void)call;
    (void)context;
    (void)source;
    pcc_gcov_do(GCOV_COPY);
}

/* The program may yet handle the fault, so this only looks on. */
static long __stdcall on_fault(uint32_t *const *exception)
{
    uint32_t code = **exception;
    if (code >> 28 == 0xc || code == 0x80000003U) /* the system's errors, and a breakpoint */
        pcc_gcov_do(GCOV_COPY);
    return 0;
}

/* This drops the calls that have not begun, and waits only for those that have. */
static void stop_timer(void)
{
    SetThreadpoolTimer(timer, NULL, 0, 0);
    WaitForThreadpoolTimerCallbacks(timer, true);
    CloseThreadpoolTimer(timer);
}

static void stop_counting(void)
{
    if (!fault_handler)
        return;
    if (pcc_process_is_ending())
        pcc_gcov_forget_threads();
    else if (timer)
        stop_timer();
    pcc_gcov_do(GCOV_FINISH);
    RemoveVectoredExceptionHandler(fault_handler);
    fault_handler = NULL;
    if (pcc_module_is_unloading())
        pcc_gcov_unload();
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
    pcc_module_find();
    if (!pcc_gcov_start((struct pcc_pages){NULL, 0}))
        return;
    int saved = pcc_enter();
    fault_handler = AddVectoredExceptionHandler(1, on_fault);
    timer = CreateThreadpoolTimer(on_timer, NULL, NULL);
    static const int64_t first = -10000LL * COPY_MILLISECONDS; /* from now, in 100 ns */
    if (timer)
        SetThreadpoolTimer(timer, &first, COPY_MILLISECONDS, 0);
    else
        pcc_report("the timer that copies the counters", "cannot start", (int)GetLastError(),
                   "TerminateProcess will lose this run's counts");
    pcc_leave(saved);
}
