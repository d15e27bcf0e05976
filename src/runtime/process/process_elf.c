#include "runtime/process/process.h"

#include "os/linux.h"
#include "os/report.h"
#include "runtime/process/doubts.h"
#include "runtime/process/module.h"
#include "runtime/process/mutex.h"
#include "runtime/process/observer.h"
#include "runtime/process/thread_sets.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>

extern char __libc_single_threaded __attribute__((weak, visibility("default")));

struct pcc_thread_hook pcc_thread_hook;

/* The modules export nothing, so an ELF note leads to each one's copy of this pointer. */
__attribute__((used)) struct process *pcc_process;
__asm__(".pushsection .note.profcc,\"a\",%note\n.balign 4\n"
        ".long 7, 4, " PCC_TEXT_OF(PROCESS_NOTE_TYPE) "\n.asciz \"profcc\"\n.balign 4\n"
                                                      ".long pcc_process - .\n.popsection\n");

static struct process own_process;

static bool has_joined(void *pointer)
{
    return *(struct process **)pointer != NULL;
}

/* The first module may be unloaded before the others, unless it is the program. */
static struct process *find_or_make_process(void)
{
    struct process **found = pcc_module_find_noted(PROCESS_NOTE_TYPE, has_joined);
    if (found)
        return *found;
    struct process *process = pcc_module_is_program() ? NULL : pcc_allocate(sizeof *process);
    if (process)
        process->allocated = true;
    else
        process = &own_process;
    const char *sandbox = pcc_variable("PROFCC_SANDBOX");
    if (sandbox && *sandbox == '1')
        process->filter = PCC_FILTER_PRESENT;
    return process;
}

void pcc_process_join(struct pcc_member *member)
{
    struct pcc_turn turn;
    pcc_process = find_or_make_process();
    pcc_reported = &pcc_process->in_child;
    if (pcc_module_imports("seccomp_load\0"))
        pcc_process_raise_filter(PCC_FILTER_POSSIBLE);
    pcc_take_turn(&turn, &pcc_process->mutex, !pcc_process->module_count);
    member->next = pcc_process->members;
    pcc_process->members = member;
    pcc_process->wants_calls |= member->calls != NULL;
    pcc_process_share_call_recorder();
    bool is_first = pcc_process->module_count++ == 0;
    pcc_end_turn(&turn);
    /* Each plugin asks again, so that the observer sees what has come with it. */
    if ((is_first || pcc_module_is_plugin()) && !pcc_process_is_filtered())
        pcc_process->is_observed = pcc_observer_ask();
}

void pcc_process_leave(struct pcc_member *member, bool is_unloading)
{
    struct pcc_turn turn;
    struct process *process = pcc_process;
    if (!process || pcc_module_is_program())
        return;
    pcc_take_turn(&turn, &process->mutex, pcc_process_is_filtered());
    struct pcc_member **link = &process->members;
    while (*link != member)
        link = &(*link)->next;
    *link = member->next;
    pcc_sets_leave(process, member, is_unloading);
    bool last = is_unloading && --process->module_count == 0;
    if (is_unloading) {
        pcc_process = NULL;
        pcc_reported = NULL;
    }
    pcc_end_turn(&turn);
    if (last)
        pcc_free(process->reported, sizeof *process->reported);
    if (last && process->allocated)
        pcc_free(process, sizeof *process);
}

unsigned pcc_process_module_count(void)
{
    return pcc_process ? pcc_process->module_count : 0;
}

enum call {
    CALL_ON_THREAD,
    CALL_BEFORE_EXEC,
    CALL_ON_GCOV_REQUEST,
    CALL_ON_RACE,
    CALL_ON_UNSEEN_THREADS
};

static void call_members(enum call call, unsigned request)
{
    struct pcc_turn turn;
    if (!pcc_process)
        return;
    bool has_turn = pcc_take_turn(&turn, &pcc_process->mutex, pcc_process_is_filtered());
    for (const struct pcc_member *member = pcc_process->members; member; member = member->next) {
        if (call == CALL_ON_THREAD && member->on_thread)
            member->on_thread();
        else if (call == CALL_BEFORE_EXEC && member->before_exec)
            member->before_exec();
        else if (call == CALL_ON_GCOV_REQUEST && member->on_gcov_request && has_turn)
            member->on_gcov_request(request);
        else if (call == CALL_ON_RACE)
            member->on_race();
        else if (call == CALL_ON_UNSEEN_THREADS && member->on_unseen_threads && has_turn)
            member->on_unseen_threads((enum pcc_doubt)request);
    }
    pcc_end_turn(&turn);
}

void pcc_process_look_at_modules(void)
{
    if (!pcc_process ||
        (!pcc_process->program_has_started && pcc_program_has_note(PROCESS_NOTE_TYPE)))
        return;
    int saved = pcc_enter();
    enum pcc_doubt doubt = pcc_doubts_about_threads(pcc_process);
    if (doubt != PCC_DOUBT_NONE)
        call_members(CALL_ON_UNSEEN_THREADS, doubt);
    if (pcc_process->hook)
        pcc_sets_look(pcc_process);
    pcc_leave(saved);
}

void pcc_process_notice_dlopen(void)
{
    int saved = pcc_enter();
    pcc_process_look_at_modules();
    if (pcc_process_records_calls())
        pcc_process->call_recorder->on_modules(!pcc_process_is_filtered() &&
                                               pcc_process_is_alone());
    pcc_leave(saved);
}

void pcc_process_expect_unseen_threads(void)
{
    if (pcc_process)
        pcc_process->search_for_threads.doubt = PCC_DOUBT_STRONG;
    pcc_process_look_at_modules();
}

void pcc_process_begin_counting(struct pcc_member *member, char *counters, size_t size,
                                bool (*map_set)(uint32_t index, char *address))
{
    if (map_set && pcc_prefixes_find(&member->increments)) {
        member->increments.counters = counters;
        member->increments.counter_bytes = size;
        __atomic_store_n(&member->increments.map_set, map_set, __ATOMIC_RELEASE);
    }
    if (pcc_module_is_program()) {
        pcc_process->hook = pcc_thread_hook.posix ? &pcc_thread_hook : NULL;
        pcc_process->program_has_started = true;
    }
    if (pcc_process->filter != PCC_FILTER_NONE && pcc_process->sets.phase == SETS_IN_USE)
        pcc_sets_give_up(pcc_process);
    pcc_process_look_at_modules();
    if (pcc_process_records_calls()) /* a plugin's constructors have the loader to themselves */
        pcc_process->call_recorder->on_modules(true);
}

void pcc_process_stay_atomic(struct pcc_member *member)
{
    if (!pcc_process_is_filtered() && !pcc_prefixes_use_lock(&member->increments))
        member->on_race();
}

void pcc_process_end_thread_sets(void)
{
    if (pcc_process)
        pcc_sets_give_up(pcc_process);
}

void pcc_process_expect_clone(void)
{
    pcc_process_end_thread_sets();
    call_members(CALL_ON_RACE, 0);
}

void pcc_process_prepare_thread(void)
{
    if (pcc_process)
        pcc_sets_enter(pcc_process);
}

void pcc_process_start_thread(void)
{
    if (pcc_process)
        pcc_sets_enter(pcc_process);
    if (pcc_process && pcc_process->call_recorder)
        pcc_process->call_recorder->on_thread();
    call_members(CALL_ON_THREAD, 0);
}

void pcc_process_prepare_exec(void)
{
    call_members(CALL_BEFORE_EXEC, 0);
}

void pcc_process_send_gcov_request(unsigned request)
{
    call_members(CALL_ON_GCOV_REQUEST, request);
}

/* The folder has a link for each thread, and two more. */
unsigned pcc_process_thread_count(void)
{
    struct stat status;
    if (fstatat(AT_FDCWD, "/proc/self/task", &status, 0) != 0 || status.st_nlink < 2)
        return 0;
    return (unsigned)status.st_nlink - 2;
}

bool pcc_process_is_alone(void)
{
    return (&__libc_single_threaded && __libc_single_threaded) || pcc_process_thread_count() == 1;
}

bool pcc_process_is_observed(void)
{
    return pcc_process && pcc_process->is_observed;
}

void pcc_process_announce(enum observer_notice notice)
{
    if (!pcc_process_is_observed() || pcc_process_is_filtered())
        return;
    int saved = pcc_enter();
    pcc_observer_notify(notice);
    pcc_leave(saved);
}

size_t pcc_process_add_thread_segments(int change)
{
    return pcc_process ? __atomic_add_fetch(&pcc_process->thread_segments, change, __ATOMIC_RELAXED)
                       : 0;
}

/* A child that gets no counters of its own adds atomically to those that its parent has left. */
void pcc_process_before_fork(void)
{
    pcc_process_prepare_thread();
    if (!pcc_process || pcc_process->reported || pcc_process_is_filtered())
        return;
    void *shared = mmap(NULL, sizeof *pcc_process->reported, PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared != MAP_FAILED)
        pcc_process->reported = shared;
}

void pcc_process_after_fork(void)
{
    if (!pcc_process)
        return;
    pcc_process->in_child = pcc_process->reported;
    pcc_sets_forget_in_child(pcc_process);
}

void pcc_process_raise_filter(enum pcc_filter filter)
{
    if (pcc_process && pcc_process->filter < filter)
        pcc_process->filter = filter;
}

/* Asking is a system call too, so it is done only where the program has shown signs of a filter. */
bool pcc_process_is_filtered(void)
{
    if (pcc_process && pcc_process->filter == PCC_FILTER_POSSIBLE) {
        int saved = pcc_enter();
        if (syscall(SYS_prctl, PR_GET_SECCOMP, 0, 0, 0, 0) != 0)
            pcc_process->filter = PCC_FILTER_PRESENT;
        pcc_leave(saved);
    }
    return pcc_process && pcc_process->filter == PCC_FILTER_PRESENT;
}
