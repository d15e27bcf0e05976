#include "runtime/gcov/keeper.h"

#include "format/signature.h"
#include "runtime/gcov/journal_file.h"
#include "runtime/gcov/paths.h"
#include "runtime/module.h"

PCC_PULLED_BY(pcc_gcov_runtime, RUNTIME_SIGNATURE "gcov " PROFCC_COMPILER);

enum {
    LONGEST_WAIT_MILLISECONDS = 5000
};

static struct {
    struct journal_file file;
    struct pcc_pages pages;
    uint64_t *sites; /* the counters among which the value profilers count */
    uint32_t process;
    bool forked, finished;
    bool borrowed; /* the journal is the parent's */
    int busy;
} keeper;

/* The holder may be this very thread, under a signal handler. Giving up loses nothing, since the
 * counts stay in the journal. */
static bool enter_keeper(void)
{
    for (int waited = 0; __atomic_exchange_n(&keeper.busy, 1, __ATOMIC_ACQUIRE); waited++) {
        if (waited == LONGEST_WAIT_MILLISECONDS)
            return false;
        pcc_sleep(1);
    }
    return true;
}

static void leave_keeper(void)
{
    __atomic_store_n(&keeper.busy, 0, __ATOMIC_RELEASE);
}

void pcc_keeper_forget_threads(void)
{
    leave_keeper();
}

static void gather(void)
{
    if (!keeper.borrowed)
        pcc_units_gather(keeper.file.journal.live, !keeper.file.on_disk);
}

/* Where a mapped file cannot be removed, the sites must not be in the journal. */
static void bind_sites(void)
{
    const struct journal *journal = &keeper.file.journal;
    if (PCC_MAPS_IN_PLACE)
        keeper.sites = journal->live;
    else if (!keeper.sites)
        keeper.sites = pcc_allocate(8 * (size_t)journal->header->counter_words);
    pcc_units_bind(keeper.sites);
}

/* Starts a new journal. If that fails and the counters are mapped onto an older one that is still
 * on disk, they stay there; otherwise the new one is kept in memory. */
static void open_journal(bool keep_counts)
{
    struct journal_file *file = &keeper.file;
    bool can_borrow = file->on_disk && !keeper.finished;
    bool confined = !keep_counts && pcc_module_is_confined();
    struct journal_header *blank = pcc_units_describe();
    struct journal described = {0};
    int error = blank ? 0 : PCC_NO_MEMORY;
    if (blank) {
        blank->process = pcc_process_id();
        pcc_journal_lay_out(&described, blank);
        error = confined ? 0 : pcc_journal_create(file, blank, keeper.pages, keep_counts);
    }
    bool made = !error && !confined;
    keeper.borrowed = !made && can_borrow;
    if (keeper.borrowed) {
        file->journal.header->shared = 1;
        pcc_journal_report(file->path.bytes, "this process cannot make a journal", error,
                           "it shares its parent's counters, and may lose counts without "
                           "-fprofile-update=atomic");
    } else if (!made) {
        pcc_journal_report(file->path.bytes, "cannot make the journal", error,
                           "counts are written only on a clean exit, if then");
        pcc_copy(&file->journal, &described, sizeof described);
        file->on_disk = false;
        if (blank)
            blank->phase = PHASE_RUNNING;
    }
    if (made || keeper.borrowed)
        pcc_free(blank, blank ? journal_bytes(blank) : 0);
    keeper.process = pcc_process_id();
    keeper.finished = !file->journal.header;
    if (keeper.finished || keeper.borrowed)
        return;
    bind_sites();
    if (made)
        pcc_journal_sweep(file, !keeper.forked);
}

/* The counts so far belong to the journal that is being left: the parent's, or a folded one. */
static void start_afresh(bool alone)
{
    static struct journal left;
    pcc_copy(&left, &keeper.file.journal, sizeof left);
    intptr_t hold = keeper.file.on_disk ? keeper.file.hold : 0;
    if (keeper.finished && keeper.pages.size)
        pcc_detach(keeper.pages.start, keeper.pages.size);
    pcc_units_clear(!keeper.file.on_disk);
    open_journal(false);
    if (keeper.borrowed)
        return;
    if (alone) /* otherwise a thread may still be counting at one of its sites */
        pcc_journal_unmap(&left);
    pcc_release(hold);
}

static void continue_in_child(void)
{
    int saved = pcc_enter();
    keeper.busy = 1;
    keeper.forked = true;
    if (!keeper.finished)
        start_afresh(true);
    leave_keeper();
    pcc_leave(saved);
}

bool pcc_keeper_start(struct pcc_pages pages)
{
    if (!pcc_units_close(pages))
        return false;
    int saved = pcc_enter();
    keeper.pages = pages;
    pcc_module_find();
    pcc_paths_start();
    pcc_module_watch(continue_in_child);
    open_journal(true);
    if (PCC_MAPS_IN_PLACE && pcc_units_stray() && keeper.file.on_disk)
        pcc_report(pcc_units_stray(), "this unit's counters have no pages of their own", 0,
                   "they are written only on a clean exit; compile and link it with profcc");
    pcc_leave(saved);
    return true;
}

static bool can_reach_files(void)
{
    bool confined = pcc_module_is_confined();
    if (confined)
        pcc_journal_report(keeper.file.path.bytes, "the journal's folder is out of reach", 0,
                           "the counts stay there, for 'profcc-data recover'");
    return !confined;
}

static void dump(void)
{
    gather();
    if (keeper.borrowed || !can_reach_files())
        return;
    int error = pcc_journal_add_baseline(&keeper.file);
    if (error)
        pcc_journal_report(keeper.file.path.bytes, "cannot extend the journal", error,
                           "__gcov_dump has written nothing, and the counts stay there");
    else
        pcc_journal_fold(&keeper.file.journal, false);
}

static void reset(void)
{
    const struct journal *journal = &keeper.file.journal;
    if (keeper.borrowed)
        return; /* most of the counts are another process's */
    pcc_units_clear(true);
    gather();
    if (journal->folded)
        pcc_fill(journal->folded, 0, 8 * (size_t)journal->header->counter_words);
}

static void finish(void)
{
    struct journal_file *file = &keeper.file;
    gather();
    if (keeper.borrowed)
        return;
    file->journal.header->phase = PHASE_EXITED;
    /* A shared journal is for whoever finds it dead, as a child may yet count in it. */
    if (file->journal.header->shared) {
        dump();
        return;
    }
    keeper.finished = true;
    if (!can_reach_files())
        return;
    bool folded = pcc_journal_fold(&file->journal, true);
    if (!file->on_disk)
        return;
    pcc_journal_sweep(file, !keeper.forked);
    if (!PCC_MAPS_IN_PLACE) {
        pcc_journal_unmap(&file->journal);
        pcc_fill(&file->journal, 0, sizeof file->journal);
    }
    if (folded)
        pcc_remove(file->path.bytes);
}

/* A child of vfork runs in its parent's memory, and must leave the journal alone. */
void pcc_keeper_do(enum keeper_request request)
{
    int saved = pcc_enter();
    if (keeper.process == pcc_process_id() && enter_keeper()) {
        if (keeper.finished && request == KEEPER_RESTART)
            start_afresh(false);
        else if (!keeper.finished && request == KEEPER_RESTART)
            keeper.file.journal.header->phase = PHASE_RUNNING;
        else if (!keeper.finished && request == KEEPER_DUMP)
            dump();
        else if (!keeper.finished && request == KEEPER_RESET)
            reset();
        else if (!keeper.finished && request == KEEPER_FINISH)
            finish();
        else if (!keeper.finished && request == KEEPER_SNAPSHOT)
            gather();
        leave_keeper();
    }
    pcc_leave(saved);
}

void pcc_keeper_unload(void)
{
    int saved = pcc_enter();
    keeper.finished = true;
    pcc_units_bind(NULL);
    pcc_journal_unmap(&keeper.file.journal);
    if (!PCC_MAPS_IN_PLACE)
        pcc_free(keeper.sites, 0);
    if (keeper.file.on_disk)
        pcc_release(keeper.file.hold);
    pcc_leave(saved);
}

const char *pcc_keeper_path(void)
{
    return keeper.file.on_disk && !keeper.finished ? keeper.file.path.bytes : NULL;
}

int pcc_keeper_sync(void)
{
    pcc_keeper_do(KEEPER_SNAPSHOT);
    if (!pcc_keeper_path())
        return -1;
    int saved = pcc_enter();
    const struct journal_header *header = keeper.file.journal.header;
    int error = pcc_flush((char *)header, journal_bytes(header), keeper.file.hold);
    pcc_leave(saved);
    return error ? -1 : 0;
}
