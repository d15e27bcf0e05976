#include "runtime/gcov/fold.h"

#include "format/flow.h"
#include "runtime/replace.h"

struct room {
    unsigned char *data;
    size_t capacity;
};

/* One fold's memory, kept from unit to unit. */
struct bench {
    struct fold *fold;
    struct room run, old, merged, scratch;
    struct pcc_file file;
    uint32_t peak, label;
    bool abrupt;
};

static struct pcc_text target;

static bool make_room(struct room *room, uint64_t size)
{
    if (size <= room->capacity)
        return true;
    pcc_free(room->data, room->capacity);
    room->capacity = size > GCOV_LARGEST_FILE ? 0 : (size_t)pcc_round_up(size + size / 2, 65536);
    room->data = room->capacity ? pcc_allocate(room->capacity) : NULL;
    room->capacity = room->data ? room->capacity : 0;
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

static bool keep(const struct bench *bench, const char *problem, int error)
{
    bench->fold->complain(bench->fold, target.bytes, problem, error, true);
    return false;
}

static bool is_objected_to(const struct bench *bench, uint32_t index, bool conflict)
{
    const struct fold *fold = bench->fold;
    const char *objection =
        fold->objection ? fold->objection(fold, &fold->journal.units[index], conflict) : NULL;
    return objection && !keep(bench, objection, 0);
}

static bool write_run(struct bench *bench, uint32_t index, struct gcda_writer *run)
{
    const struct journal *journal = &bench->fold->journal;
    const uint64_t *counters = bench->fold->final ? journal->live : journal->staged;
    if (!bench->fold->final)
        pcc_journal_copy_unit(journal, index, journal->staged, journal->live);
    run->size = 1;
    do {
        if (!make_room(&bench->run, run->size))
            return keep(bench, "cannot add to the file", PCC_NO_MEMORY);
        run->data = bench->run.data;
        run->capacity = bench->run.capacity;
        pcc_journal_write_unit(run, journal, index, counters, bench->peak);
    } while (run->size > run->capacity);
    return true;
}

static bool set_aside(const struct bench *bench)
{
    static struct pcc_text aside;
    pcc_text_set(&aside, target.bytes);
    pcc_text_add(&aside, ".damaged");
    for (size_t stem = aside.length, number = 1;; number++) {
        int error = pcc_create(aside.bytes, bench->old.data, (size_t)bench->file.size);
        if (!error)
            break;
        if (pcc_error_kind(error) != PCC_EXISTS || aside.overflow)
            return keep(bench, "the file is damaged, and cannot be set aside", error);
        pcc_text_cut(&aside, stem);
        pcc_text_add_number(&aside, number, 10, 1);
    }
    bench->fold->complain(bench->fold, target.bytes,
                          "the file is damaged, and has been set aside as .damaged", 0, false);
    return true;
}

/* Makes `result`, which holds the run, hold the sum of it and the guarded file. */
static bool add_old_file(struct bench *bench, uint32_t index, struct gcda_writer *result)
{
    struct gcov_reader newer;
    struct gcov_reader older;
    size_t size = (size_t)bench->file.size;
    if (bench->file.regular && !size)
        return true;
    if (!read_whole(&bench->old, &bench->file) || size < 4 ||
        gcov_word(bench->old.data) != GCDA_MAGIC)
        return keep(bench, "this is not a .gcda file", 0);
    pcc_gcov_open(&newer, GCDA_MAGIC, result->data, result->size);
    bool readable = pcc_gcov_open(&older, GCDA_MAGIC, bench->old.data, size);
    bool same_build =
        older.header.stamp == newer.header.stamp && older.header.checksum == newer.header.checksum;
    if (!same_build && is_objected_to(bench, index, true))
        return false;
    if (!make_room(&bench->merged, size + result->size))
        return keep(bench, "cannot add to the file", PCC_NO_MEMORY);

    struct gcda_writer sum = {bench->merged.data, bench->merged.capacity, 0, 0, 0, 0};
    if (readable && gcda_may_add(&newer.header, &older.header) &&
        pcc_gcda_merge(&sum, newer, older) && sum.size <= sum.capacity) {
        result->data = sum.data;
        result->size = sum.size;
        bench->label += pcc_label(&bench->file);
        return true;
    }
    if (same_build && is_objected_to(bench, index, true)) /* -frandom-seed fixes the stamp */
        return false;
    if (same_build || older.damaged)
        return set_aside(bench);
    bench->fold->complain(bench->fold, target.bytes,
                          "the file was of another build, and has been replaced", 0, false);
    return true;
}

static bool repair_with(struct bench *bench, struct pcc_text *notes, const struct gcda_writer *sum)
{
    static struct pcc_file file;
    if (!is_data_name(notes))
        return false;
    pcc_text_cut(notes, notes->length - 2);
    pcc_text_add(notes, "no");
    if (pcc_open(&file, notes->bytes, PCC_READ) != 0)
        return false;
    if (read_whole(&bench->old, &file) &&
        make_room(&bench->scratch, pcc_flow_scratch_size((size_t)file.size)))
        pcc_flow_repair(sum->data, sum->size, bench->old.data, (size_t)file.size,
                        bench->scratch.data);
    pcc_close(&file);
    return true;
}

static void repair(struct bench *bench, uint32_t index, const struct gcda_writer *sum)
{
    static struct pcc_text notes;
    const struct journal *journal = &bench->fold->journal;
    pcc_text_set(&notes, target.bytes);
    if (repair_with(bench, &notes, sum))
        return;
    pcc_text_set(&notes, journal->texts + journal->units[index].built_path);
    repair_with(bench, &notes, sum);
}

/* The rename both publishes the sum and removes the draft, so a journal that says "staged" can
 * always tell whether it happened. A staged draft is therefore rewritten, but never removed. */
static bool replace_guarded(struct bench *bench, uint32_t index, const char *draft)
{
    const struct journal *journal = &bench->fold->journal;
    struct gcda_writer result;
    bench->label = bench->abrupt;
    if (!write_run(bench, index, &result) || !add_old_file(bench, index, &result))
        return false;
    if (bench->abrupt)
        repair(bench, index, &result);
    int error = pcc_write_draft(draft, result.data, result.size, bench->label, &bench->file);
    if (!error) {
        set_state(journal, index,
                  (journal->states[index] & UNIT_COUNTED) | UNIT_STAGED |
                      (bench->fold->final ? UNIT_FINAL : 0));
        error = pcc_replace(&bench->file, draft, target.bytes);
    }
    if (!error) {
        commit(journal, index);
        return true;
    }
    if (!(journal->states[index] & UNIT_STAGED))
        pcc_remove(draft);
    return keep(bench, "cannot write the file", error);
}

static bool fold_unit(struct bench *bench, uint32_t index)
{
    const struct journal *journal = &bench->fold->journal;
    locate(&target, bench->fold, journal->units[index].path);
    if (is_data_name(&target))
        pcc_follow_links(&target);
    const char *draft = pcc_fold_draft(journal, index, target.bytes);
    if (!is_data_name(&target) || !*draft)
        return keep(bench, "this is not the name of a .gcda file", 0);

    if (journal->states[index] & UNIT_STAGED) {
        int error = pcc_open(&bench->file, draft, PCC_READ);
        if (!error)
            pcc_close(&bench->file);
        else if (pcc_error_kind(error) == PCC_MISSING)
            commit(journal, index);
        else
            return keep(bench, "cannot tell whether the file has these counts", error);
    }
    if ((journal->states[index] & (UNIT_STAGED | UNIT_FINAL)) == UNIT_FINAL)
        return true;
    if (is_objected_to(bench, index, false))
        return false;

    int error = pcc_guard(&bench->file, target.bytes);
    if (pcc_error_kind(error) == PCC_MISSING) {
        pcc_make_folders(target.bytes);
        error = pcc_guard(&bench->file, target.bytes);
    }
    if (error)
        return keep(bench, "cannot write the file", error);
    bool folded = replace_guarded(bench, index, draft);
    if (!folded && bench->file.regular && !bench->file.size)
        pcc_remove(target.bytes); /* gcov takes an empty file for a damaged one */
    pcc_unguard(&bench->file);
    return folded;
}

uint32_t pcc_fold(struct fold *fold)
{
    static struct bench bench;
    const struct journal_header *header = fold->journal.header;
    if (header->phase == PHASE_UNSTARTED)
        return 0;
    pcc_fill(&bench, 0, sizeof bench);
    bench.fold = fold;
    bench.peak = pcc_journal_peak(&fold->journal);
    bench.abrupt = fold->final && header->phase != PHASE_EXITED;
    uint32_t left = 0;
    for (uint32_t index = 0; index < header->unit_count; index++)
        left += !fold_unit(&bench, index);
    pcc_free(bench.run.data, bench.run.capacity);
    pcc_free(bench.old.data, bench.old.capacity);
    pcc_free(bench.merged.data, bench.merged.capacity);
    pcc_free(bench.scratch.data, bench.scratch.capacity);
    return left;
}

static enum orphan_state lock_and_read(struct orphan *orphan, struct journal *journal,
                                       const char *path)
{
    struct pcc_file *file = &orphan->file;
    if (!pcc_try_lock(file, LOCK_JOURNAL_FOLDER))
        return ORPHAN_BUSY;
    if (!pcc_try_lock(file, LOCK_JOURNAL_WRITER))
        return ORPHAN_LIVE;
    if (!pcc_is_at(file, path))
        return ORPHAN_GONE;
    if (file->regular && file->size)
        orphan->error = pcc_map(file, 0, (size_t)file->size, &orphan->view);
    if (!orphan->error)
        orphan->problem = pcc_journal_read(journal, orphan->view, orphan->view ? file->size : 0);
    return orphan->problem ? ORPHAN_BAD : ORPHAN_TAKEN;
}

enum orphan_state pcc_orphan_take(struct orphan *orphan, struct journal *journal, const char *path)
{
    orphan->view = NULL;
    orphan->problem = "cannot open the journal";
    orphan->error = pcc_open(&orphan->file, path, PCC_UPDATE);
    if (orphan->error)
        return pcc_error_kind(orphan->error) == PCC_MISSING ? ORPHAN_GONE : ORPHAN_BAD;
    enum orphan_state state = lock_and_read(orphan, journal, path);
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
