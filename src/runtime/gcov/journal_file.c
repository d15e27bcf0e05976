#include "runtime/gcov/journal_file.h"

#include "format/hash.h"
#include "os/replace.h"
#include "os/report.h"

enum {
    CREATE_ATTEMPTS = 100,
    SAMPLE_SIZE = 16
};

/* Milliseconds to wait for a locked .gcda. Giving up loses nothing if the journal is on disk. */
enum {
    PATIENCE_AT_START = 100,
    PATIENCE_AT_END = 3000,
    PATIENCE_WITHOUT_JOURNAL = 20000
};

void pcc_journal_report(const char *path, const char *problem, int error, const char *outcome)
{
    static bool reported;
    if (!reported)
        pcc_report(path, problem, error, outcome);
    reported = true;
}

static size_t counter_bytes(const struct journal_header *header)
{
    return 8 * (size_t)header->counter_words;
}

/* Appends the start of the name that all journals of this description have. */
static void add_stem(struct pcc_text *name, const struct journal *journal)
{
    pcc_text_add(name, JOURNAL_PREFIX);
    pcc_text_add_number(name, journal->header->checksum >> 32, 16, 8);
    pcc_text_add_char(name, '-');
}

/* Until it is locked, a new journal looks dead, and another process may take it away. */
static int create_locked(struct pcc_text *path, struct pcc_file *file, const struct journal *blank)
{
    static uint64_t made;
    struct journal_header *header = blank->header;
    uint64_t seed = hash_number(pcc_process_identity(), (uintptr_t)&made);
    int error = 0;
    for (int attempt = 0; attempt < CREATE_ATTEMPTS; attempt++) {
        header->id = pcc_journal_id(hash_number(seed, made++));
        pcc_text_set(path, blank->texts + header->folder);
        add_stem(path, blank);
        pcc_text_add_number(path, header->id, 16, 16);
        pcc_text_add(path, JOURNAL_SUFFIX);
        if (path->overflow || !pcc_is_absolute(path->bytes))
            return PCC_NAME_TOO_LONG;
        error = pcc_create(path->bytes, header, journal_bytes(header));
        if (pcc_error_kind(error) == PCC_MISSING && attempt == 0)
            pcc_make_folders(path->bytes);
        else if (error && pcc_error_kind(error) != PCC_EXISTS)
            return error;
        if (error || (error = pcc_open(file, path->bytes, PCC_UPDATE)) != 0)
            continue;
        /* Where files cannot be locked, no other runtime takes a journal away. */
        if ((pcc_try_lock(file, LOCK_JOURNAL_WRITER) || file->lock_error) &&
            pcc_is_at(file, path->bytes))
            return 0;
        pcc_close(file);
    }
    return error ? error : PCC_NO_MEMORY;
}

int pcc_journal_create(struct journal_file *file, struct journal_header *blank,
                       struct pcc_pages pages, bool keep_counts)
{
    static struct pcc_file opened;
    struct journal journal;
    pcc_journal_lay_out(&journal, blank);
    int error = create_locked(&file->path, &opened, &journal);
    if (error)
        return error;
    char *view = NULL;
    error = pcc_map(&opened, 0, journal_bytes(blank), &view);
    if (!error) {
        pcc_journal_lay_out(&journal, view);
        journal.header->phase = PHASE_RUNNING;
        const uint64_t *early = (void *)pages.start;
        for (size_t word = 0; keep_counts && word < pages.size / 8; word++)
            if (early[word])
                journal.live[word] = early[word];
        error = pages.size ? pcc_map(&opened, blank->counters, pages.size, &pages.start) : 0;
    }
    if (error) {
        if (view)
            pcc_unmap(view, journal_bytes(blank));
        pcc_remove(file->path.bytes);
        pcc_close(&opened);
        return error;
    }
    pcc_copy(&file->journal, &journal, sizeof journal);
    file->hold = pcc_hold(&opened);
    file->on_disk = true;
    return 0;
}

int pcc_journal_add_baseline(struct journal_file *file)
{
    static struct pcc_file opened;
    struct journal *journal = &file->journal;
    size_t size = 2 * counter_bytes(journal->header);
    if (journal->folded)
        return 0;
    char *zeros = pcc_allocate(size);
    char *view = file->on_disk ? NULL : zeros;
    int error = zeros ? 0 : PCC_NO_MEMORY;
    if (!error && file->on_disk) {
        error = pcc_open(&opened, file->path.bytes, PCC_UPDATE);
        if (!error)
            error = pcc_write(&opened, journal_bytes(journal->header), zeros, size);
        if (!error)
            error = pcc_map(&opened, journal_bytes(journal->header), size, &view);
        pcc_close(&opened);
        pcc_free(zeros, size);
    }
    if (error)
        return error;
    journal->folded = (void *)view;
    journal->staged = journal->folded + journal->header->counter_words;
    journal->header->baseline = 1;
    return 0;
}

void pcc_journal_unmap(const struct journal *journal)
{
    if (journal->folded)
        pcc_unmap((char *)journal->folded, 2 * counter_bytes(journal->header));
    if (journal->header)
        pcc_unmap((char *)journal->header, journal_bytes(journal->header));
}

static bool starting;

static void complain(const struct fold *fold, const char *path, const char *problem, int error,
                     bool kept)
{
    static bool said;
    (void)fold;
    if (starting && pcc_error_kind(error) == PCC_BUSY)
        return;
    if (kept)
        pcc_journal_report(path, problem, error,
                           "the counts stay in their journal, for 'profcc-data recover'");
    else if (!said)
        pcc_report(path, problem, error, "it starts again from this run");
    said |= !kept;
}

bool pcc_journal_fold(const struct journal_file *file, bool final)
{
    static struct fold fold;
    pcc_copy(&fold.journal, &file->journal, sizeof fold.journal);
    fold.final = final;
    fold.patience = file->on_disk ? PATIENCE_AT_END : PATIENCE_WITHOUT_JOURNAL;
    fold.takes_risks = !file->on_disk;
    fold.complain = complain;
    return pcc_fold(&fold) == 0;
}

static const struct journal_file *sweeper;
static struct fold swept;
static size_t names_to_sample; /* 0 to try every one */

static void count_name(const char *name)
{
    (void)name;
    names_to_sample++;
}

/* A server with a thousand live children must not try them all at each fork. Every process picks
 * its own few, which is enough to keep the dead ones a small share. */
static bool is_in_sample(const char *name)
{
    size_t pick = (size_t)hash_bytes(sweeper->journal.header->id, name, pcc_length(name));
    return !names_to_sample || pick % names_to_sample < SAMPLE_SIZE;
}

static bool is_described_alike(const struct journal *one, const struct journal *other)
{
    size_t start = offsetof(struct journal_header, checksum);
    uint64_t end = pcc_journal_description_end(one->header);
    return end == pcc_journal_description_end(other->header) &&
           pcc_same((char *)one->header + start, (char *)other->header + start,
                    (size_t)end - start);
}

static void sweep_one(const char *name)
{
    static struct pcc_text path;
    static struct orphan orphan;
    if (!is_in_sample(name))
        return;
    size_t length = pcc_length(name);
    pcc_text_set(&path, sweeper->journal.texts + sweeper->journal.header->folder);
    pcc_text_add(&path, name);
    if (!pcc_after(name + length - pcc_length(JOURNAL_SUFFIX), JOURNAL_SUFFIX) ||
        (sweeper->on_disk && pcc_after(sweeper->path.bytes, path.bytes)))
        return;
    enum orphan_state state = pcc_orphan_take(&orphan, &swept, path.bytes);
    if (state == ORPHAN_BAD && pcc_error_kind(orphan.error) != PCC_DENIED) /* another user's */
        pcc_journal_report(path.bytes, orphan.problem, orphan.error, "it is left as it is");
    if (state != ORPHAN_TAKEN)
        return;
    /* So whoever else can write to the folder cannot choose the files that we write. */
    bool folded = is_described_alike(&swept.journal, &sweeper->journal) && pcc_fold(&swept) == 0;
    pcc_orphan_release(&orphan, folded ? path.bytes : NULL);
}

void pcc_journal_sweep(const struct journal_file *file, bool all, bool at_end)
{
    static struct pcc_text stem;
    pcc_text_cut(&stem, 0);
    add_stem(&stem, &file->journal);
    sweeper = file;
    starting = !at_end;
    swept.final = true;
    swept.patience = at_end ? PATIENCE_AT_END : PATIENCE_AT_START;
    swept.complain = complain;
    const char *folder = file->journal.texts + file->journal.header->folder;
    names_to_sample = 0;
    if (!all)
        pcc_list_folder(folder, stem.bytes, count_name);
    pcc_list_folder(folder, stem.bytes, sweep_one);
    starting = false;
}
