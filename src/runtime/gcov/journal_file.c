#include "runtime/gcov/journal_file.h"

#include "format/hash.h"
#include "os/replace.h"
#include "runtime/gcov/adoption.h"
#include "runtime/gcov/messages.h"

/* Names are tried in order up to a point, so that journals follow peak concurrency. Past it, a few
 * are picked from ranges that double, so that a server's thousandth child does not try them all. */
enum {
    ORDERED_SLOTS = 48,
    PICKS_IN_RANGE = 4,
    SLOT_ATTEMPTS = ORDERED_SLOTS + 24 * PICKS_IN_RANGE
};

static size_t baseline_bytes(const struct journal_header *header)
{
    return 24 * (size_t)header->counter_words;
}

void pcc_journal_add_stem(struct pcc_text *name, const struct journal *journal)
{
    pcc_text_add(name, JOURNAL_PREFIX);
    pcc_text_add_number(name, journal->header->checksum >> 32, 16, 8);
    pcc_text_add_char(name, '-');
}

static uint64_t slot_for(uint64_t id, unsigned attempt)
{
    uint64_t range = (uint64_t)ORDERED_SLOTS << (attempt - ORDERED_SLOTS) / PICKS_IN_RANGE % 32;
    return attempt < ORDERED_SLOTS ? attempt
                                   : range + (uint32_t)hash_number(id, attempt) % (uint32_t)range;
}

/* Opens the slot's file, which is made if need be. Until it is locked, a new journal looks dead,
 * and another process may take it. */
static int open_slot(struct pcc_file *file, const char *path, const struct journal_header *blank,
                     bool *is_new)
{
    int error = pcc_open(file, path, PCC_UPDATE);
    *is_new = pcc_error_kind(error) == PCC_MISSING;
    if (!*is_new)
        return error;
    error = pcc_create(path, blank, journal_bytes(blank));
    if (pcc_error_kind(error) == PCC_MISSING) {
        pcc_make_folders(path);
        error = pcc_create(path, blank, journal_bytes(blank));
    }
    if (error && pcc_error_kind(error) != PCC_EXISTS)
        return error;
    *is_new = !error;
    error = pcc_open(file, path, PCC_UPDATE);
    *is_new &= !error;
    return error;
}

static int map_whole(struct journal_file *file, const struct pcc_file *opened,
                     const struct journal_header *blank)
{
    char *view = NULL;
    int error = opened->size < journal_bytes(blank)
                    ? PCC_NO_MEMORY
                    : pcc_map(opened, 0, journal_bytes(blank), &view);
    if (!error && !pcc_adoption_is_possible((void *)view, blank, opened->size)) {
        pcc_unmap(view, journal_bytes(blank));
        error = PCC_NO_MEMORY;
    }
    if (!error)
        pcc_journal_lay_out(&file->journal, view);
    return error;
}

static int map_baseline(struct journal *journal, const struct pcc_file *opened)
{
    size_t size = baseline_bytes(journal->header);
    char *view = NULL;
    int error = 0;
    if (!journal->header->baseline) {
        char *zeros = pcc_allocate(size);
        error =
            zeros ? pcc_write(opened, journal_bytes(journal->header), zeros, size) : PCC_NO_MEMORY;
        pcc_free(zeros, size);
    }
    if (!error)
        error = pcc_map(opened, journal_bytes(journal->header), size, &view);
    if (!error) {
        pcc_journal_lay_out_baseline(journal, view);
        journal->header->baseline = 1;
    }
    return error;
}

static size_t set_bytes(const struct journal *journal)
{
    return 8 * (size_t)journal->header->counter_words;
}

static int view_sets(struct journal *journal, const struct pcc_file *opened, size_t count)
{
    char *view = NULL;
    int error = count ? pcc_map(opened, journal_set_offset(journal->header, 0),
                                count * set_bytes(journal), &view)
                      : 0;
    if (error)
        return error;
    char *old = (char *)journal->sets;
    size_t old_bytes = journal->set_count * set_bytes(journal);
    __atomic_store_n(&journal->sets, (void *)view, __ATOMIC_RELEASE); /* another thread may fork */
    __atomic_store_n(&journal->set_count, count, __ATOMIC_RELEASE);
    if (old)
        pcc_unmap(old, old_bytes);
    return 0;
}

/* Where files cannot be locked, no other runtime takes a journal away, and none can be adopted.
 * Returns -1 if another slot should be tried. */
static int take_slot(struct journal_file *file, struct pcc_file *opened,
                     const struct journal_header *blank, bool is_new)
{
    if (!(pcc_try_lock(opened, LOCK_JOURNAL_WRITER) || (is_new && opened->lock_error)) ||
        !opened->regular || !pcc_is_at(opened, file->path.bytes))
        return -1;
    int error = map_whole(file, opened, blank);
    if (!error && file->journal.header->phase != PHASE_UNSTARTED) {
        error = map_baseline(&file->journal, opened);
        if (!error)
            error = view_sets(&file->journal, opened,
                              pcc_journal_sets_within(file->journal.header, opened->size));
        if (error)
            pcc_journal_unmap(&file->journal);
    }
    if (error && is_new)
        pcc_remove(file->path.bytes);
    return error && !is_new ? -1 : error;
}

static int find_journal(struct journal_file *file, struct pcc_file *opened,
                        const struct journal *blank)
{
    int error = PCC_NO_MEMORY;
    for (unsigned attempt = 0; attempt < SLOT_ATTEMPTS; attempt++) {
        pcc_text_set(&file->path, blank->texts + blank->header->folder);
        pcc_journal_add_stem(&file->path, blank);
        pcc_text_add_number(&file->path, slot_for(blank->header->id, attempt), 10, 1);
        pcc_text_add(&file->path, JOURNAL_SUFFIX);
        if (file->path.overflow || !pcc_is_absolute(file->path.bytes))
            return PCC_NAME_TOO_LONG;
        bool is_new;
        error = open_slot(opened, file->path.bytes, blank->header, &is_new);
        if (error && is_new)
            return error;
        if (error)
            continue;
        error = take_slot(file, opened, blank->header, is_new);
        if (error)
            pcc_close(opened);
        if (error >= 0)
            return error;
    }
    return error < 0 ? PCC_NO_MEMORY : error;
}

int pcc_journal_open(struct journal_file *file, struct journal_header *blank,
                     struct pcc_pages pages, bool keep_counts)
{
    static struct pcc_file opened;
    static struct journal_file found;
    static uint64_t made;
    struct journal described;
    pcc_journal_lay_out(&described, blank);
    blank->id =
        pcc_journal_id(hash_number(hash_number(pcc_process_id(), (uintptr_t)&made), made++));
    described.ledger->origin = blank->id;
    int error = find_journal(&found, &opened, &described);
    if (error) {
        if (!file->on_disk)
            pcc_text_set(&file->path, found.path.bytes);
        return error;
    }
    pcc_adoption_begin(&found.journal, blank);
    if (keep_counts)
        pcc_adoption_add_early_counts(&found.journal, &described, pages);
    error = pages.size ? pcc_map(&opened, blank->counters, pages.size, &pages.start) : 0;
    if (error) {
        bool is_empty = !found.journal.folded;
        pcc_journal_unmap(&found.journal);
        if (is_empty)
            pcc_remove(found.path.bytes);
        pcc_close(&opened);
        return error;
    }
    pcc_copy(&file->journal, &found.journal, sizeof found.journal);
    pcc_text_set(&file->path, found.path.bytes);
    file->device = opened.device;
    file->inode = opened.inode;
    file->hold = pcc_hold(&opened);
    file->on_disk = true;
    return 0;
}

/* Whoever has removed the file has freed its name for another process. */
bool pcc_journal_reopen(const struct journal_file *file, struct pcc_file *opened)
{
    if (!file->on_disk || pcc_open(opened, file->path.bytes, PCC_UPDATE) != 0)
        return false;
    if (opened->device != file->device || opened->inode != file->inode)
        pcc_close(opened);
    return opened->device == file->device && opened->inode == file->inode;
}

int pcc_journal_add_baseline(struct journal_file *file, const struct pcc_file *opened)
{
    if (file->journal.folded)
        return 0;
    if (opened)
        return map_baseline(&file->journal, opened);
    void *zeros = file->on_disk ? NULL : pcc_allocate(baseline_bytes(file->journal.header));
    if (zeros)
        pcc_journal_lay_out_baseline(&file->journal, zeros);
    return zeros ? 0 : PCC_NO_MEMORY;
}

int pcc_journal_map_set(struct journal_file *file, const struct pcc_file *opened, size_t index,
                        struct pcc_pages place)
{
    struct journal *journal = &file->journal;
    uint64_t offset = journal_set_offset(journal->header, index);
    int error = 0;
    if (index >= journal->set_count) {
        char *zeros = pcc_allocate(set_bytes(journal));
        error = zeros ? pcc_write(opened, offset, zeros, set_bytes(journal)) : PCC_NO_MEMORY;
        pcc_free(zeros, set_bytes(journal));
        if (!error)
            error = view_sets(journal, opened, index + 1);
    }
    return error ? error : pcc_map(opened, offset, place.size, &place.start);
}

void pcc_journal_unmap(const struct journal *journal)
{
    if (journal->sets)
        pcc_unmap((char *)journal->sets, journal->set_count * set_bytes(journal));
    if (journal->folded)
        pcc_unmap((char *)journal->folded, baseline_bytes(journal->header));
    if (journal->header)
        pcc_unmap((char *)journal->header, journal_bytes(journal->header));
}

bool pcc_journal_fold(const struct journal_file *file, const struct pcc_file *opened, bool final)
{
    static struct fold fold;
    pcc_copy(&fold.journal, &file->journal, sizeof fold.journal);
    fold.file = opened;
    fold.final = final;
    fold.patience = file->on_disk ? PATIENCE_WITH_JOURNAL : PATIENCE_WITHOUT_JOURNAL;
    fold.takes_risks = !file->on_disk;
    fold.complain = pcc_journal_complain;
    return pcc_fold(&fold) == 0;
}
