#include "runtime/gcov/sweep.h"

#include "format/hash.h"
#include "os/replace.h"
#include "runtime/gcov/adoption.h"
#include "runtime/gcov/messages.h"

enum {
    SAMPLE_SIZE = 16
};

static const struct journal_file *sweeper;
static struct fold swept;
static size_t names_to_sample; /* 0 to try every one */

static void count_name(const char *name)
{
    (void)name;
    names_to_sample++;
}

/* A server with a thousand live children must not try them all as each one exits. Every process
 * picks its own few, which is enough to keep the dead ones a small share. */
static bool is_in_sample(const char *name)
{
    size_t pick = (size_t)hash_bytes(sweeper->journal.header->id, name, pcc_length(name));
    return !names_to_sample || pick % names_to_sample < SAMPLE_SIZE;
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
    bool is_ours = pcc_adoption_is_same_build(swept.journal.header, sweeper->journal.header);
    if (is_ours)
        pcc_fold_notice_removal(&swept);
    bool folded = is_ours && pcc_fold(&swept) == 0;
    pcc_orphan_release(&orphan, folded ? path.bytes : NULL);
}

void pcc_journal_sweep(const struct journal_file *file, bool all)
{
    static struct pcc_text stem;
    pcc_text_cut(&stem, 0);
    pcc_journal_add_stem(&stem, &file->journal);
    sweeper = file;
    swept.final = true;
    swept.patience = PATIENCE_WITH_JOURNAL;
    swept.complain = pcc_journal_complain;
    const char *folder = file->journal.texts + file->journal.header->folder;
    names_to_sample = 0;
    if (!all)
        pcc_list_folder(folder, stem.bytes, count_name);
    pcc_list_folder(folder, stem.bytes, sweep_one);
}
