#include "journal/fold.h"

#include "format/flow.h"
#include "format/gcda_calls.h"
#include "journal/redo.h"
#include "os/replace.h"

struct room {
    unsigned char *data;
    size_t capacity;
};

/* One fold's memory, kept from unit to unit. */
struct workspace {
    struct fold *fold;
    struct room run, old, merged, notes, scratch;
    struct pcc_file file;
    uint32_t peak;
    bool has_added;   /* the sum includes what the file had */
    bool avoids_redo; /* an earlier fold, or this one, has left something half done */
};

static struct pcc_text target;

static bool make_room(struct room *room, uint64_t size)
{
    if (size <= room->capacity)
        return true;
    pcc_free(room->data, room->capacity);
    room->capacity = size > GCOV_LARGEST_FILE ? 0 : (size_t)pcc_round_up(size + size / 2, 65536);
    room->data = room->capacity ? pcc_allocate(room->capacity) : NULL;
    if (!room->data)
        room->capacity = 0;
    return room->data != NULL;
}

static bool read_whole(struct room *room, const struct pcc_file *file)
{
    return file->regular && make_room(room, file->size) &&
           pcc_read(file, 0, room->data, (size_t)file->size);
}

static bool is_data_name(const struct pcc_text *path)
{
    return !path->overflow && path->length > 5 &&
           pcc_after(path->bytes + path->length - 5, ".gcda");
}

static void locate(struct pcc_text *path, const struct fold *fold, uint32_t text)
{
    const char *recorded = fold->journal.texts + text;
    pcc_text_set(path, fold->locate ? fold->locate(fold, recorded) : recorded);
}

const char *pcc_fold_draft(const struct journal *journal, uint32_t index, const char *path)
{
    static struct pcc_text draft;
    pcc_text_set(&draft, path);
    pcc_text_cut(&draft, pcc_base_offset(path));
    pcc_text_add(&draft, JOURNAL_PREFIX);
    pcc_text_add_number(&draft, journal->header->id, 16, 16);
    pcc_text_add_char(&draft, '-');
    pcc_text_add_number(&draft, index, 10, 1);
    pcc_text_add(&draft, ".gcda.tmp");
    return draft.overflow ? "" : draft.bytes;
}

static void set_state(const struct journal *journal, uint32_t index, unsigned state)
{
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    *(volatile unsigned char *)&journal->states[index] = (unsigned char)state;
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

static void commit(const struct journal *journal, uint32_t index)
{
    unsigned final = journal->states[index] & UNIT_FINAL;
    if (!final && journal->folded)
        pcc_journal_copy_unit(journal, index, journal->folded, journal->staged);
    set_state(journal, index, UNIT_COUNTED | final);
}

static bool keep(const struct workspace *work, const char *problem, int error)
{
    work->fold->complain(work->fold, target.bytes, problem, error, true);
    return false;
}

static bool is_objected_to(const struct workspace *work, uint32_t index, bool conflict)
{
    const struct fold *fold = work->fold;
    const char *objection =
        fold->objection ? fold->objection(fold, &fold->journal.units[index], conflict) : NULL;
    return objection && !keep(work, objection, 0);
}

static bool write_run(struct workspace *work, uint32_t index, struct gcda_writer *run)
{
    const struct journal *journal = &work->fold->journal;
    const uint64_t *counters = work->fold->final ? NULL : journal->staged;
    if (!work->fold->final)
        pcc_journal_copy_unit(journal, index, journal->staged, NULL);
    run->size = 1;
    do {
        if (!make_room(&work->run, run->size))
            return keep(work, "cannot add to the file", PCC_NO_MEMORY);
        run->data = work->run.data;
        run->capacity = work->run.capacity;
        pcc_journal_write_unit(run, journal, index, counters, work->peak);
    } while (run->size > run->capacity);
    return true;
}

static bool set_aside(const struct workspace *work)
{
    static struct pcc_text aside;
    pcc_text_set(&aside, target.bytes);
    pcc_text_add(&aside, ".damaged");
    for (size_t stem = aside.length, number = 1;; number++) {
        int error = pcc_create(aside.bytes, work->old.data, (size_t)work->file.size);
        if (!error)
            break;
        if (pcc_error_kind(error) != PCC_EXISTS || aside.overflow)
            return keep(work, "the file is damaged, and cannot be set aside", error);
        pcc_text_cut(&aside, stem);
        pcc_text_add_number(&aside, number, 10, 1);
    }
    work->fold->complain(work->fold, target.bytes,
                         "the file is damaged, and has been set aside as .damaged", 0, false);
    return true;
}

/* Makes `result`, which holds the run, hold the sum of it and the guarded file. */
static bool add_old_file(struct workspace *work, uint32_t index, struct gcda_writer *result)
{
    struct gcov_reader newer;
    struct gcov_reader older;
    size_t size = (size_t)work->file.size;
    work->has_added = false;
    if (work->file.regular && !size)
        return true;
    if (!read_whole(&work->old, &work->file) || size < 4 || gcov_word(work->old.data) != GCDA_MAGIC)
        return keep(work, "this is not a .gcda file", 0);
    pcc_gcov_open(&newer, GCDA_MAGIC, result->data, result->size);
    bool readable = pcc_gcov_open(&older, GCDA_MAGIC, work->old.data, size);
    bool same_build =
        older.header.stamp == newer.header.stamp && older.header.checksum == newer.header.checksum;
    if (!same_build && is_objected_to(work, index, true))
        return false;
    if (!make_room(&work->merged, size + result->size))
        return keep(work, "cannot add to the file", PCC_NO_MEMORY);

    struct gcda_writer sum = {work->merged.data, work->merged.capacity, 0, 0, 0, 0, 0};
    if (readable && gcda_may_add(&newer.header, &older.header) &&
        pcc_gcda_merge(&sum, newer, older) && sum.size <= sum.capacity) {
        result->data = sum.data;
        result->size = sum.size;
        work->has_added = true;
        return true;
    }
    if (same_build && is_objected_to(work, index, true)) /* -frandom-seed fixes the stamp */
        return false;
    /* clang's stamp stays the same when lines move. */
    if ((same_build && !gcov_is_clang(newer.header.version)) || older.damaged)
        return set_aside(work);
    work->fold->complain(work->fold, target.bytes,
                         "the file was of another build, and has been replaced", 0, false);
    return true;
}

static bool repair_with(struct workspace *work, struct pcc_text *gcno,
                        const struct gcda_writer *sum)
{
    static struct pcc_file file;
    if (!is_data_name(gcno))
        return false;
    pcc_text_cut(gcno, gcno->length - 2);
    pcc_text_add(gcno, "no");
    if (pcc_open(&file, gcno->bytes, PCC_READ) != 0)
        return false;
    if (read_whole(&work->notes, &file) &&
        make_room(&work->scratch, pcc_flow_scratch_size((size_t)file.size)))
        pcc_flow_repair(sum->data, sum->size, work->notes.data, (size_t)file.size,
                        work->scratch.data);
    pcc_close(&file);
    return true;
}

/* The least change is no nearer the truth for clang's graphs, which have no arcs for calls. */
static void repair(struct workspace *work, uint32_t index, const struct gcda_writer *sum)
{
    static struct pcc_text gcno;
    const struct journal *journal = &work->fold->journal;
    pcc_text_set(&gcno, target.bytes);
    if (gcov_is_clang(journal->units[index].version) || repair_with(work, &gcno, sum))
        return;
    pcc_text_set(&gcno, journal->texts + journal->units[index].built_path);
    repair_with(work, &gcno, sum);
}

static struct pcc_history new_history(const struct workspace *work, uint32_t abrupt_runs)
{
    const struct journal *journal = &work->fold->journal;
    struct pcc_history history = {abrupt_runs, journal->header->sharing & SHARED_IN_RACE,
                                  journal_origin(journal)};
    if (work->has_added) {
        struct pcc_history earlier = pcc_history(&work->file);
        history.abrupt_runs += earlier.abrupt_runs;
        history.has_raced |= earlier.has_raced;
        if (earlier.origin < history.origin)
            history.origin = earlier.origin;
    }
    return history;
}

/* The rename both publishes the sum and removes the draft, so a journal that says "staged" can
 * always tell whether it happened. A staged draft is therefore rewritten, but never removed. */
static bool replace_file(struct workspace *work, uint32_t index, const struct gcda_writer *sum,
                         struct pcc_history history, unsigned state)
{
    const struct journal *journal = &work->fold->journal;
    pcc_follow_links(&target);
    const char *draft = pcc_fold_draft(journal, index, target.bytes);
    if (!is_data_name(&target) || !*draft)
        return keep(work, "this is not the name of a .gcda file", 0);
    if (journal->ledger)
        journal->ledger->has_drafted = true;
    int error = pcc_write_draft(draft, sum->data, sum->size, history, &work->file);
    if (!error) {
        set_state(journal, index, state | UNIT_STAGED);
        error = pcc_replace(&work->file, draft, target.bytes);
    }
    if (!error) {
        commit(journal, index);
        return true;
    }
    if (!(journal->states[index] & UNIT_STAGED))
        pcc_remove(draft);
    return keep(work, "cannot write the file", error);
}

/* The history cannot be written in the same step as the counts. Raising it can be repeated. */
static void raise_history(const struct workspace *work)
{
    uint32_t least = work->fold->journal.ledger->redo_abrupt_runs;
    struct pcc_history history = {0, false, 0};
    if (least)
        history = pcc_history(&work->file);
    if (history.abrupt_runs < least) {
        history.abrupt_runs = least;
        pcc_set_history(&work->file, history);
    }
}

/* Ends a write in place, however far it got. The content is no evidence: another run may have added
 * equal counts since. */
static bool finish_writing(struct workspace *work, uint32_t index)
{
    const struct journal *journal = &work->fold->journal;
    enum redo_state state = pcc_redo_state(journal);
    if (state != REDO_UNWRITTEN)
        raise_history(work);
    if (state == REDO_TORN) {
        struct gcda_writer rest;
        rest.size = journal->ledger->redo_size;
        work->avoids_redo = true;
        if (!make_room(&work->run, rest.size))
            return keep(work, "cannot add to the file", PCC_NO_MEMORY);
        rest.data = work->run.data;
        pcc_redo_remainder(journal, rest.data);
        return add_old_file(work, index, &rest) &&
               replace_file(work, index, &rest, new_history(work, 0), journal->states[index]);
    }
    if (state == REDO_WRITTEN)
        commit(journal, index);
    else
        set_state(journal, index, journal->states[index] & UNIT_COUNTED);
    return true;
}

static bool add_run(struct workspace *work, uint32_t index)
{
    const struct fold *fold = work->fold;
    const struct journal *journal = &fold->journal;
    struct gcda_writer sum;
    if (!write_run(work, index, &sum) || !add_old_file(work, index, &sum))
        return false;
    uint32_t abrupt_runs = pcc_journal_abrupt_runs(journal, index, fold->final);
    if (abrupt_runs)
        repair(work, index, &sum);
    unsigned before = journal->states[index];
    unsigned state = (before & UNIT_COUNTED) | (fold->final ? UNIT_FINAL : 0);
    bool is_new = !work->file.size;
    if (!fold->file || work->avoids_redo || before & UNIT_STAGED || !(work->has_added || is_new) ||
        !pcc_redo_prepare(journal, &sum, work->old.data, (size_t)work->file.size))
        return replace_file(work, index, &sum, new_history(work, abrupt_runs), state);

    struct pcc_history history = {0, false, 0};
    bool changes_history = abrupt_runs || is_new || journal->header->sharing & SHARED_IN_RACE;
    if (changes_history)
        history = new_history(work, abrupt_runs);
    journal->ledger->redo_abrupt_runs = history.abrupt_runs;
    history.abrupt_runs -= abrupt_runs;
    if (changes_history)
        pcc_set_history(&work->file, history);
    set_state(journal, index, state | UNIT_WRITING);
    pcc_redo_write(journal, fold->file, &work->file);
    if (pcc_redo_state(journal) != REDO_UNWRITTEN)
        return finish_writing(work, index);
    set_state(journal, index, before);
    return replace_file(work, index, &sum, new_history(work, abrupt_runs), state);
}

static int guard_target(struct workspace *work)
{
    int error = pcc_guard(&work->file, target.bytes);
    if (pcc_error_kind(error) == PCC_MISSING) {
        pcc_make_folders(target.bytes);
        error = pcc_guard(&work->file, target.bytes);
    }
    for (unsigned waited = 0; pcc_error_kind(error) == PCC_BUSY && waited < work->fold->patience;
         waited++) {
        pcc_sleep(1);
        error = pcc_guard(&work->file, target.bytes);
    }
    if (pcc_error_kind(error) == PCC_BUSY)
        work->fold->patience = 0;
    return error;
}

/* Commits a draft that has been renamed. */
static bool look_for_draft(struct workspace *work, uint32_t index)
{
    pcc_follow_links(&target);
    int error =
        pcc_open(&work->file, pcc_fold_draft(&work->fold->journal, index, target.bytes), PCC_READ);
    if (!error)
        pcc_close(&work->file);
    else if (pcc_error_kind(error) == PCC_MISSING)
        commit(&work->fold->journal, index);
    else
        return keep(work, "cannot tell whether the file has these counts", error);
    return true;
}

static bool with_guard(struct workspace *work, uint32_t index,
                       bool (*step)(struct workspace *work, uint32_t index))
{
    int error = guard_target(work);
    if (error)
        return keep(work, "cannot write the file", error);
    bool done = work->file.lock_error && !work->fold->takes_risks
                    ? keep(work, "cannot lock the file", work->file.lock_error)
                    : step(work, index);
    if (work->file.regular && !work->file.size &&
        (!done || !(work->fold->journal.states[index] & UNIT_COUNTED)))
        pcc_remove(target.bytes); /* gcov takes an empty file for a damaged one */
    pcc_unguard(&work->file);
    return done;
}

static bool fold_unit(struct workspace *work, uint32_t index)
{
    const struct journal *journal = &work->fold->journal;
    const volatile unsigned char *state = &journal->states[index];
    locate(&target, work->fold, journal->units[index].path);
    if (!is_data_name(&target))
        return keep(work, "this is not the name of a .gcda file", 0);
    if ((*state & UNIT_STAGED && !look_for_draft(work, index)) ||
        (*state & UNIT_WRITING && !with_guard(work, index, finish_writing)))
        return false;
    if ((*state & (UNIT_STAGED | UNIT_FINAL)) == UNIT_FINAL ||
        (work->fold->final && pcc_journal_is_settled(journal, index)))
        return true;
    return !is_objected_to(work, index, false) && with_guard(work, index, add_run);
}

bool pcc_fold_has_files(const struct fold *fold)
{
    static struct pcc_file file;
    locate(&target, fold, fold->journal.units[0].path);
    int error = pcc_open(&file, target.bytes, PCC_READ);
    if (!error)
        pcc_close(&file);
    return pcc_error_kind(error) != PCC_MISSING;
}

void pcc_fold_notice_removal(const struct fold *fold)
{
    struct journal_ledger *ledger = fold->journal.ledger;
    if (!ledger || !ledger->had_files || !fold->journal.header->unit_count ||
        !pcc_journal_abrupt_runs(&fold->journal, 0, true) || pcc_fold_has_files(fold))
        return;
    ledger->had_files = false;
    fold->complain(fold, target.bytes, FOLD_REMOVAL_NOTICE, 0, false);
}

uint32_t pcc_fold(struct fold *fold)
{
    static struct workspace work;
    const struct journal_header *header = fold->journal.header;
    if (header->phase == PHASE_UNSTARTED)
        return 0;
    pcc_fill(&work, 0, sizeof work);
    work.fold = fold;
    work.peak = pcc_journal_peak(&fold->journal);
    struct journal_ledger *ledger = fold->journal.ledger;
    work.avoids_redo = !ledger || ledger->has_drafted;
    for (uint32_t index = 0; index < header->unit_count; index++)
        work.avoids_redo |= (fold->journal.states[index] & UNIT_WRITING) != 0;
    uint32_t left = 0;
    for (uint32_t index = 0; index < header->unit_count; index++)
        left += !fold_unit(&work, index);
    if (ledger && !left)
        ledger->has_drafted = false;
    pcc_free(work.run.data, work.run.capacity);
    pcc_free(work.old.data, work.old.capacity);
    pcc_free(work.merged.data, work.merged.capacity);
    pcc_free(work.notes.data, work.notes.capacity);
    pcc_free(work.scratch.data, work.scratch.capacity);
    return left;
}

static enum orphan_state lock_and_read(struct orphan *orphan, struct fold *fold, const char *path)
{
    struct pcc_file *file = &orphan->file;
    struct journal *journal = &fold->journal;
    if (!pcc_try_lock(file, LOCK_JOURNAL_FOLDING) && !file->lock_error)
        return ORPHAN_BUSY;
    if (!pcc_try_lock(file, LOCK_JOURNAL_WRITER) && !(file->lock_error && fold->takes_risks))
        return ORPHAN_LIVE;
    if (!pcc_is_at(file, path))
        return ORPHAN_GONE;
    if (file->regular && file->size)
        orphan->error = pcc_map(file, 0, (size_t)file->size, &orphan->view);
    if (!orphan->error)
        orphan->problem = pcc_journal_read(journal, orphan->view, orphan->view ? file->size : 0);
    if (orphan->problem)
        return ORPHAN_BAD;
    return file->lock_error && pcc_process_exists(journal->header->process) ? ORPHAN_LIVE
                                                                            : ORPHAN_TAKEN;
}

enum orphan_state pcc_orphan_take(struct orphan *orphan, struct fold *fold, const char *path)
{
    orphan->view = NULL;
    orphan->problem = "cannot open the journal";
    orphan->error = pcc_open(&orphan->file, path, PCC_UPDATE);
    if (orphan->error)
        return pcc_error_kind(orphan->error) == PCC_MISSING ? ORPHAN_GONE : ORPHAN_BAD;
    enum orphan_state state = lock_and_read(orphan, fold, path);
    fold->file = &orphan->file;
    if (state != ORPHAN_TAKEN)
        pcc_orphan_release(orphan, NULL);
    return state;
}

int pcc_orphan_release(struct orphan *orphan, const char *path)
{
    if (orphan->view)
        pcc_unmap(orphan->view, (size_t)orphan->file.size);
    int error = path ? pcc_remove(path) : 0;
    pcc_close(&orphan->file);
    return error;
}
