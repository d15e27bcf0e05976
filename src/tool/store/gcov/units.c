#include "tool/store/gcov/units.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/heap.h"
#include "base/map.h"
#include "base/path.h"
#include "binary/bytes.h"
#include "journal/redo.h"
#include "os/replace.h"
#include "tool/read/gcov/gcda.h"
#include "tool/store/gcov/journals.h"

#include <stdlib.h>
#include <string.h>

enum {
    ATTEMPTS = 1000,
    WAITS_FOR_WRITER = 100,
    UNITS_IN_MEMORY = 100 /* of each journal, whose pages would otherwise all stay */
};

/* A place that has counts for the .gcda at `path`: a journal's unit, or else the file itself. */
struct share {
    const char *path;
    struct found_journal *journal;
    uint32_t index, peak;
    unsigned char state;
    struct bytes counts;
};

struct shares {
    struct share *items;
    size_t count;
};

const char *unit_path(const char *path)
{
    path = path_absolute(path);
    path = file_real_path(path_join(file_real_path(path_folder(path)), path_base(path)));
    return path_with_slashes(path);
}

const char *unit_read_file(struct unit *unit)
{
    struct pcc_file file;
    unit->counts = text_bytes("");
    unit->runs = (struct runs){0};
    unit->origin = UINT64_MAX;
    int error = pcc_open(&file, unit->path, PCC_READ);
    if (error)
        return pcc_error_kind(error) == PCC_MISSING ? NULL
                                                    : reason_with_error("cannot read it", error);
    size_t size = file.size < GCOV_LARGEST_FILE ? (size_t)file.size : 0;
    struct bytes content = {arena_allocate(size, 1), size};
    bool whole = size == file.size && pcc_read(&file, 0, (void *)content.data, size);
    struct pcc_history history = pcc_history(&file);
    pcc_close(&file);
    if (!whole)
        return "cannot read it, or it is larger than 1 GiB";
    const char *problem = size ? gcda_check(&content) : NULL;
    if (size && !problem) {
        unit->counts = content;
        unit->runs = (struct runs){.all = gcda_header(content).runs, .abrupt = history.abrupt_runs};
        unit->origin = history.origin;
        unit->has_raced = history.has_raced;
    }
    return problem;
}

static unsigned char state_now(const struct share *share)
{
    return __atomic_load_n(&share->journal->fold.journal.states[share->index], __ATOMIC_SEQ_CST);
}

/* The states are those of format/journal.h. */
static void read_share(struct share *share)
{
    const struct journal *journal = &share->journal->fold.journal;
    share->state = state_now(share);
    share->counts = text_bytes("");
    if (!journal_refresh(share->journal) || journal->header->phase == PHASE_UNSTARTED ||
        (!share->journal->live && pcc_journal_is_settled(journal, share->index)))
        return;
    enum redo_state redo = share->state & UNIT_WRITING ? pcc_redo_state(journal) : REDO_UNWRITTEN;
    bool renamed =
        share->state & UNIT_STAGED &&
        file_status(pcc_fold_draft(journal, share->index, share->path)).kind == FILE_MISSING;
    bool is_pending = share->state & (UNIT_STAGED | UNIT_WRITING);
    bool has_arrived = renamed || redo != REDO_UNWRITTEN;
    if (!(share->state & UNIT_FINAL) || (is_pending && !has_arrived))
        share->counts =
            journal_counts(share->journal, share->index,
                           has_arrived ? journal->staged : journal->folded, share->peak);
    if (redo == REDO_TORN && !renamed) {
        struct bytes rest = {arena_allocate(journal->ledger->redo_size, 1),
                             journal->ledger->redo_size};
        pcc_redo_remainder(journal, (void *)rest.data);
        if (!gcda_check(&rest))
            gcda_add(&share->counts, rest);
    }
}

/* A process that is in the middle of a write has changed the file, and not yet its journal. One
 * that stays in that state is stopped or dead, and its journal is up to date. Any other fold shows
 * in the second reading of the file. */
static bool read_at_once(struct unit *unit, struct shares shares, const char **problem, bool waits)
{
    struct file_status before = file_status(unit->path);
    struct unit again = *unit;
    *problem = unit_read_file(unit);
    bool steady = true;
    for (size_t i = 0; i < shares.count; i++) {
        if (shares.items[i].journal)
            read_share(&shares.items[i]);
        steady &= !waits || !(shares.items[i].state & UNIT_WRITING);
    }
    if (!steady)
        pcc_sleep(1);
    unit_read_file(&again);
    for (size_t i = 0; i < shares.count; i++)
        steady &= !shares.items[i].journal || shares.items[i].state == state_now(&shares.items[i]);
    struct file_status after = file_status(unit->path);
    return steady && before.inode == after.inode && before.changed == after.changed &&
           bytes_equal(unit->counts, again.counts);
}

static void add_share(struct inventory *inventory, struct unit *unit, const struct share *share)
{
    const struct journal *journal = &share->journal->fold.journal;
    const struct journal_unit *entry = &journal->units[share->index];
    struct bytes sum = unit->counts;
    bool added = gcda_add(&sum, share->counts);
    bool conflict =
        !added || (unit->counts.size && gcda_header(unit->counts).stamp != entry->stamp);
    const char *objection = journal_objection(share->journal, entry, conflict);
    if (objection) {
        (text_equal(objection, JOURNAL_IS_STALE) ? inventory_pass_over : inventory_skip)(
            inventory, share->journal->path, text_format("%s: %s", unit->path, objection));
        return;
    }
    unit->counts = sum;
    if (!added) {
        inventory_pass_over(inventory, unit->path, "it is of another build than its journal");
        unit->counts = share->counts;
        unit->runs = (struct runs){0};
    }
    unit->as_on_disk = false;
    unit->has_raced |= (journal->header->sharing & SHARED_IN_RACE) != 0;
    if (journal_origin(journal) < unit->origin)
        unit->origin = journal_origin(journal);
    unit->runs.all = gcda_header(unit->counts).runs;
    unit->runs.live += share->journal->live;
    unit->runs.abrupt += pcc_journal_abrupt_runs(journal, share->index, !share->journal->live);
}

/* A program that has only just started to write the file may not be among the journals. */
static bool is_left_empty(const char *path)
{
    struct file_status status = file_status(path);
    if (status.kind != FILE_REGULAR || status.size)
        return false;
    pcc_sleep(file_time_is_recent(status.modified, 2) ? 100 : 0);
    return file_status(path).changed == status.changed;
}

static struct unit read_unit(struct inventory *inventory, struct shares shares)
{
    struct unit unit = {.path = shares.items[0].path, .as_on_disk = true};
    const char *problem;
    struct arena_mark mark = arena_mark();
    for (int attempt = 1; !read_at_once(&unit, shares, &problem, attempt <= WAITS_FOR_WRITER);
         attempt++) {
        if (attempt == ATTEMPTS)
            fail("%s keeps changing while it is read; try again", unit.path);
        arena_release(mark);
    }
    if (!problem && shares.count == 1 && !shares.items[0].journal && is_left_empty(unit.path))
        problem = "the file is empty";
    if (problem)
        inventory_skip(inventory, unit.path, problem);
    for (size_t i = 0; i < shares.count; i++)
        if (shares.items[i].journal && shares.items[i].counts.size)
            add_share(inventory, &unit, &shares.items[i]);
    char *kept = heap_copy(unit.counts.data, unit.counts.size);
    arena_release(mark);
    unit.counts.data = (void *)text_copy(kept, unit.counts.size);
    free(kept);
    return unit;
}

/* `known` has the unit_path of each path so far, which the workers of one program all have. */
static void list_journal(struct shares *shares, struct found_journal *found, struct map *known)
{
    const struct journal *journal = &found->fold.journal;
    uint32_t peak = pcc_journal_peak(journal);
    for (uint32_t index = 0; index < journal->header->unit_count; index++) {
        struct arena_mark mark = arena_mark();
        const char *path = journal_locate(found, journal->texts + journal->units[index].path);
        void **place = map_place(known, text_bytes(path));
        if (*place)
            arena_release(mark);
        else
            *place = (void *)unit_path(path);
        *ARENA_PUSH(shares->items, shares->count) =
            (struct share){.path = *place, found, index, peak};
    }
    file_forget(found->file);
}

static int compare_shares(const void *left, const void *right)
{
    return strcmp(((const struct share *)left)->path, ((const struct share *)right)->path);
}

struct units units_read(struct inventory *inventory)
{
    struct shares shares = {0};
    struct map known = {0};
    for (size_t i = 0; i < inventory->journals.count; i++) {
        struct found_journal *found = journal_look(inventory, inventory->journals.items[i]);
        if (found)
            list_journal(&shares, found, &known);
    }
    map_free(&known);
    /* A journal that has gone since the search began has left files that the search did not see. */
    if (inventory->has_gcc_data)
        inventory_recount(inventory);
    list_sort(&inventory->gcda_files);
    for (size_t i = 0; i < inventory->gcda_files.count; i++)
        if (!i || !text_equal(inventory->gcda_files.items[i], inventory->gcda_files.items[i - 1]))
            ARENA_PUSH(shares.items, shares.count)->path =
                unit_path(inventory->gcda_files.items[i]);
    if (shares.count)
        qsort(shares.items, shares.count, sizeof *shares.items, compare_shares);

    struct units units = {0};
    for (size_t first = 0, end = 0; first < shares.count; first = end) {
        while (end < shares.count && compare_shares(&shares.items[first], &shares.items[end]) == 0)
            end++;
        struct unit unit = read_unit(inventory, (struct shares){shares.items + first, end - first});
        if (unit.counts.size)
            *ARENA_PUSH(units.items, units.count) = unit;
        for (size_t i = first; i < end && units.count % UNITS_IN_MEMORY == 0; i++)
            if (shares.items[i].journal)
                file_forget(shares.items[i].journal->file);
    }
    return units;
}
