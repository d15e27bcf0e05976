/* The remap mechanism: the linker puts every counter between two markers, and the journal is
 * mapped over the pages between them. */
#include "runtime/gcov/lifecycle.h"

#include "format/sections.h"
#include "os/os.h"
#include "runtime/gcov/late_writers.h"
#include "runtime/process/module.h"
#include "runtime/process/process.h"
#include "runtime/process/thread_hook.h"

#define TEXT(number) #number
#define MARKER(name, section, bytes)                                                               \
    ".pushsection " section ",\"aw\",%nobits\n.balign " TEXT(bytes) "\n.globl " name               \
                                                                    "\n.hidden " name "\n" name    \
                                                                    ":\n.zero 8\n.popsection\n"

__asm__(MARKER("pcc_gcov_pages", GCOV_START_MARKER, PROFCC_PAGE_SIZE));
__asm__(MARKER("pcc_gcov_pages_end", GCOV_END_MARKER, PROFCC_PAGE_SIZE));
extern __attribute__((visibility("hidden"))) char pcc_gcov_pages[], pcc_gcov_pages_end[];

PCC_PROOF("pcc_gcov_pages", "pcc_gcov_pages_end");

static void on_request(unsigned request)
{
    pcc_gcov_do((enum gcov_request)request);
}

void pcc_gcov_do_everywhere(enum gcov_request request)
{
    if (!pcc_gcov_is_guest())
        pcc_process_send_gcov_request(request);
}

/* The units have not registered yet. A thread that is older than the runtime keeps the code atomic.
 */
void pcc_runtime_expect_thread(void)
{
}

void pcc_runtime_miss_thread(void)
{
    if (pcc_gcov_has_shared_code())
        pcc_gcov_notice_race();
}

/* After gcc's own constructors, which have priority 100. */
__attribute__((constructor(101))) static void start_counting(void)
{
    uintptr_t start = (uintptr_t)pcc_gcov_pages;
    uintptr_t end = (uintptr_t)pcc_gcov_pages_end;
    bool isolated = start < end && !((start | end) & (pcc_page_size() - 1));
    struct pcc_member *member = &pcc_gcov_member;
    int saved = pcc_enter();
    pcc_module_find();
    member->on_race = pcc_gcov_notice_race;
    member->on_thread = pcc_gcov_has_shared_code() ? pcc_gcov_notice_race : NULL;
    if (PCC_CAN_RECORD_CALLS && pcc_units_are_clangs())
        member->calls = &pcc_call_table;
    pcc_process_join(member);
    pcc_late_writers_start();
    pcc_leave(saved);
    pcc_gcov_start((struct pcc_pages){pcc_gcov_pages, isolated ? end - start : 0});
    member->on_gcov_request = on_request;
    pcc_process_begin_counting(member, pcc_gcov_pages, end - start,
                               isolated && pcc_gcov_path() ? pcc_gcov_map_set : NULL);
}

static void finish_counting(bool is_unloading)
{
    pcc_gcov_do(GCOV_FINISH);
    pcc_process_leave(&pcc_gcov_member, is_unloading);
}

static void finish_after_destructors(void *unused)
{
    (void)unused;
    finish_counting(false);
}

static void stop_counting(void)
{
    int saved = pcc_enter();
    bool is_unloading = pcc_module_is_unloading();
    if (!pcc_late_writers_defer(finish_after_destructors, is_unloading))
        finish_counting(is_unloading);
    if (is_unloading)
        pcc_gcov_unload();
    pcc_leave(saved);
}
PCC_IN_TABLE(".fini_array.00002", stop_counting);
