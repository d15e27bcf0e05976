#include "runtime/gcov/lifecycle.h"

#include "format/signature.h"
#include "os/report.h"
#include "runtime/gcov/clang_units.h"
#include "runtime/gcov/journal_file.h"
#include "runtime/gcov/messages.h"
#include "runtime/gcov/paths.h"
#include "runtime/gcov/sweep.h"
#include "runtime/process/module.h"
#include "runtime/process/mutex.h"
#include "runtime/process/process.h"

PCC_PULLED_BY(pcc_gcov_runtime, RUNTIME_SIGNATURE "gcov " PROFCC_COMPILER);

enum {
    SETS_BUDGET_BYTES = 1 << 30,
    ALWAYS_AFFORDABLE = 4
};

static struct {
    struct journal_file file;
    struct pcc_pages pages;
    uint64_t *sites; /* the counters among which the value profilers count */
    uint32_t process;
    bool has_units, forked, finished;
    bool borrowed; /* the journal is the parent's */
    uint32_t mutex;
} state;

struct pcc_member pcc_gcov_member;

bool pcc_gcov_has_shared_code(void)
{
#ifdef PROFCC_SHARED_CODE
    static const volatile char mark[] = SHARED_TEXT; /* for `check` to find */
    return mark[0];
#else
    return false;
#endif
}

void pcc_gcov_forget_threads(void)
{
    state.mutex = 0;
}

static void gather(void)
{
    if (!state.borrowed)
        pcc_units_gather(state.file.journal.live, !state.file.on_disk);
}

/* Where a mapped file cannot be removed, the sites must not be in the journal. */
static void bind_sites(void)
{
    const struct journal *journal = &state.file.journal;
    if (PCC_MAPS_IN_PLACE)
        state.sites = journal->live;
    else if (!state.sites)
        state.sites = pcc_allocate(8 * (size_t)journal->header->counter_words);
    pcc_units_bind(state.sites);
}

void pcc_gcov_notice_race(void)
{
    struct journal_header *header = state.file.journal.header;
    bool may_race = pcc_gcov_has_shared_code() || pcc_prefixes_are_gs(&pcc_gcov_member.increments);
    if (may_race && header && !state.finished)
        header->sharing |= SHARED_IN_RACE;
}

static void share_with_parent(void)
{
    state.file.journal.header->sharing |= SHARED_WITH_CHILD;
    pcc_process_stay_atomic(&pcc_gcov_member);
    pcc_gcov_notice_race();
}

/* Moves to another journal. If that fails and the counters are mapped onto an older one that is
 * still on disk, they stay there; otherwise the new one is kept in memory. */
static void open_journal(bool keep_counts)
{
    struct journal_file *file = &state.file;
    bool can_borrow = file->on_disk && !state.finished;
    bool confined = !keep_counts && file->on_disk && pcc_module_is_confined(file->path.bytes);
    struct journal_header *blank = pcc_units_describe_again(file->journal.header);
    struct journal described = {0};
    int error = blank ? 0 : PCC_NO_MEMORY;
    if (blank) {
        blank->process = pcc_process_id();
        pcc_journal_lay_out(&described, blank);
        error = confined ? 0 : pcc_journal_open(file, blank, state.pages, keep_counts);
    }
    bool made = !error && !confined;
    state.borrowed = !made && can_borrow;
    if (state.borrowed) {
        share_with_parent();
        pcc_journal_report(file->path.bytes, "this process cannot make a journal", error,
                           "it shares its parent's counters");
    } else if (!made) {
        pcc_journal_report(file->path.bytes, "cannot make the journal", error,
                           "counts are written only on a clean exit, if then");
        pcc_copy(&file->journal, &described, sizeof described);
        file->on_disk = false;
        if (blank)
            blank->phase = PHASE_RUNNING;
    }
    if (made || state.borrowed)
        pcc_free(blank, blank ? journal_bytes(blank) : 0);
    state.process = pcc_process_id();
    state.finished = !file->journal.header;
    pcc_gcov_bind_calls(state.finished ? NULL : &file->journal);
    if (state.finished || state.borrowed)
        return;
    bind_sites();
    if (made && !state.forked)
        pcc_module_mark_folder(file->path.bytes);
    if (made && file->journal.folded)
        pcc_units_scatter(file->journal.live, false);
    if (made)
        pcc_gcov_watch_late_writers(file->path.bytes);
}

/* The counts so far belong to the journal that is being left: the parent's, or a folded one. */
static void start_afresh(bool alone)
{
    static struct journal left;
    pcc_copy(&left, &state.file.journal, sizeof left);
    intptr_t hold = state.file.on_disk ? state.file.hold : 0;
    if (pcc_gcov_member.increments.set_count) /* threads still have those of the old journal */
        pcc_process_stay_atomic(&pcc_gcov_member);
    if (state.finished && state.pages.size)
        pcc_detach(state.pages.start, state.pages.size);
    pcc_units_clear(!state.file.on_disk);
    open_journal(false);
    if (state.borrowed)
        return;
    if (alone) /* otherwise a thread may still be counting at one of its sites */
        pcc_journal_unmap(&left);
    pcc_release(hold);
}

static void prepare_fork(void)
{
    int saved = pcc_enter();
    pcc_process_before_fork();
    pcc_leave(saved);
}

static void continue_in_child(void)
{
    struct pcc_turn turn;
    bool filtered = pcc_process_is_filtered();
    state.mutex = 0;
    pcc_take_turn(&turn, &state.mutex, filtered);
    pcc_process_after_fork();
    state.forked = true;
    if (!filtered)
        state.process = pcc_process_id();
    if (!state.finished && !filtered) {
        start_afresh(true);
    } else if (!state.finished) {
        state.borrowed = true;
        share_with_parent();
    }
    pcc_end_turn(&turn);
    if (!state.finished)
        pcc_gcov_record_fork();
}

bool pcc_gcov_start(struct pcc_pages pages)
{
    int saved = pcc_enter();
    pcc_module_watch(prepare_fork, continue_in_child);
    state.process = pcc_process_id();
    state.finished = true;
    if (!pcc_units_close(pages)) {
        pcc_leave(saved);
        return false;
    }
    state.pages = pages;
    state.has_units = true;
    pcc_paths_start();
    open_journal(true);
    if (PCC_MAPS_IN_PLACE && pcc_units_stray() && state.file.on_disk)
        pcc_report(pcc_units_stray(), "this unit's counters have no pages of their own", 0,
                   "they are written only on a clean exit; compile and link it with profcc");
    pcc_leave(saved);
    return true;
}

static bool can_reach_files(void)
{
    bool confined = state.file.on_disk && pcc_module_is_confined(state.file.path.bytes);
    if (confined)
        pcc_journal_report(state.file.path.bytes, "the journal's folder is out of reach", 0,
                           "the counts stay there, for 'profcc-data recover'");
    return !confined;
}

static void dump(void)
{
    static struct pcc_file opened;
    gather();
    if (state.borrowed || pcc_process_is_filtered() || !can_reach_files())
        return;
    bool is_open = pcc_journal_reopen(&state.file, &opened);
    int error = pcc_journal_add_baseline(&state.file, is_open ? &opened : NULL);
    if (error)
        pcc_journal_report(state.file.path.bytes, "cannot extend the journal", is_open ? error : 0,
                           "__gcov_dump has written nothing, and the counts stay there");
    else
        pcc_journal_fold(&state.file, is_open ? &opened : NULL, false);
    if (is_open)
        pcc_close(&opened);
}

/* What earlier runs have counted here, and what has been dumped, stays. */
static void reset(void)
{
    const struct journal *journal = &state.file.journal;
    if (state.borrowed)
        return; /* most of the counts are another process's */
    /* One store for each count, and none in a set that its thread may be raising. A call keeps its
     * slot. */
    size_t calls = (size_t)journal->header->counter_words - 2 * journal_call_slots(journal->header);
    for (size_t word = 0; word < journal->header->counter_words; word++) {
        if (word >= calls && (word - calls) % 2 == 0)
            continue;
        uint64_t own =
            (journal->staged ? journal->staged[word] : 0) - journal_thread_count(journal, word);
        if (journal->live[word] != own)
            journal->live[word] = own;
    }
    pcc_units_scatter(journal->live, !state.file.on_disk);
}

/* A journal that anything may yet count in stays, for whoever finds it dead. */
static void finish(void)
{
    static struct pcc_file opened;
    struct journal_file *file = &state.file;
    gather();
    if (state.borrowed)
        return;
    file->journal.header->phase = PHASE_EXITED;
    if (pcc_process_is_filtered() || !can_reach_files())
        return;
    bool is_open = pcc_journal_reopen(file, &opened);
    bool stays =
        is_open &&
        (pcc_gcov_has_late_writers(&opened) || file->journal.header->sharing & SHARED_WITH_CHILD) &&
        pcc_journal_add_baseline(file, &opened) == 0;
    state.finished = !stays;
    if (file->on_disk)
        pcc_journal_sweep(file, !state.forked);
    bool folded = pcc_journal_fold(file, is_open ? &opened : NULL, !stays);
    if (is_open)
        pcc_close(&opened);
    if (!file->on_disk || stays)
        return;
    if (!PCC_MAPS_IN_PLACE) {
        pcc_journal_unmap(&file->journal);
        pcc_fill(&file->journal, 0, sizeof file->journal);
    }
    if (folded && is_open)
        pcc_remove(file->path.bytes);
}

static void resume(void)
{
    state.file.journal.header->phase = PHASE_RUNNING;
    if (state.file.on_disk && !state.borrowed && !pcc_process_is_filtered())
        pcc_gcov_watch_late_writers(state.file.path.bytes);
}

bool pcc_gcov_is_guest(void)
{
    return !pcc_process_is_filtered() && state.process != pcc_process_id();
}

void pcc_gcov_do(enum gcov_request request)
{
    struct pcc_turn turn;
    if (!state.has_units || pcc_gcov_is_guest())
        return;
    if (pcc_take_turn(&turn, &state.mutex, pcc_process_is_filtered())) {
        if (state.finished && request == GCOV_RESTART && !pcc_process_is_filtered())
            start_afresh(false);
        else if (!state.finished && request == GCOV_RESTART)
            resume();
        else if (!state.finished && request == GCOV_DUMP)
            dump();
        else if (!state.finished && request == GCOV_RESET)
            reset();
        else if (!state.finished && request == GCOV_FINISH)
            finish();
        else if (!state.finished && request == GCOV_COPY)
            gather();
    }
    pcc_end_turn(&turn);
}

static struct {
    size_t index;
    char *address;
    bool is_mapped;
} wanted_set;

static void map_wanted_set(void)
{
    static struct pcc_file opened;
    if (!pcc_journal_reopen(&state.file, &opened))
        return;
    wanted_set.is_mapped =
        !pcc_journal_map_set(&state.file, &opened, wanted_set.index,
                             (struct pcc_pages){wanted_set.address, state.pages.size});
    pcc_close(&opened);
}

bool pcc_gcov_map_set(uint32_t index, char *address)
{
    struct pcc_turn turn;
    bool is_mapped = false;
    if (pcc_take_turn(&turn, &state.mutex, false) && !state.finished && !state.borrowed &&
        (index < ALWAYS_AFFORDABLE ||
         index < SETS_BUDGET_BYTES / (8 * (size_t)state.file.journal.header->counter_words))) {
        wanted_set.index = index;
        wanted_set.address = address;
        wanted_set.is_mapped = false;
        pcc_process_run_apart(map_wanted_set);
        is_mapped = wanted_set.is_mapped;
    }
    pcc_end_turn(&turn);
    return is_mapped;
}

void pcc_gcov_unload(void)
{
    int saved = pcc_enter();
    state.finished = true;
    pcc_units_bind(NULL);
    pcc_gcov_bind_calls(NULL);
    pcc_clang_units_free();
    pcc_journal_unmap(&state.file.journal);
    if (!PCC_MAPS_IN_PLACE)
        pcc_free(state.sites, 0);
    if (state.file.on_disk)
        pcc_release(state.file.hold);
    pcc_leave(saved);
}

const char *pcc_gcov_path(void)
{
    return state.file.on_disk && !state.finished ? state.file.path.bytes : NULL;
}

int pcc_gcov_sync(void)
{
    pcc_gcov_do(GCOV_COPY);
    if (!pcc_gcov_path() || pcc_process_is_filtered())
        return -1;
    int saved = pcc_enter();
    const struct journal_header *header = state.file.journal.header;
    int error = pcc_flush((char *)header, journal_bytes(header), state.file.hold);
    pcc_leave(saved);
    return error ? -1 : 0;
}
