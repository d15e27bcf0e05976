/* Adds a journal's counts to .gcda files exactly once, whenever it is interrupted and whoever else
 * is folding. The runtime and profcc-data share this code. */
#ifndef JOURNAL_FOLD_H
#define JOURNAL_FOLD_H

#include "format/journal.h"
#include "os/os.h"

struct fold {
    struct journal journal;
    const struct pcc_file *file; /* the journal's; without it, no .gcda is written in place */
    bool final; /* no more counts will come; otherwise the journal needs a baseline */

    /* How many milliseconds to wait for a .gcda that another process has locked. Once that has
     * been in vain, the fold waits for no other. */
    unsigned patience;
    bool takes_risks; /* fold even where files cannot be locked */

    /* Where a path of the journal's is now. NULL if it is to stay as it is. */
    const char *(*locate)(const struct fold *fold, const char *path);

    /* Why a unit must not be folded, or NULL. `conflict` says that its .gcda is of another build.
     * NULL for the running build's own journals. */
    const char *(*objection)(const struct fold *fold, const struct journal_unit *unit,
                             bool conflict);

    /* `kept` says whether the unit's counts remain in the journal. */
    void (*complain)(const struct fold *fold, const char *path, const char *problem, int error,
                     bool kept);
};

/* Returns how many units could not be folded. */
uint32_t pcc_fold(struct fold *fold);

/* Whether the first unit's .gcda exists. */
bool pcc_fold_has_files(const struct fold *fold);

/* `lcov --zerocounters` removes .gcda files and leaves journals. This complains, once, if that has
 * happened to a dead journal with the counts of a killed run. Those are not dropped: the file may
 * have been removed before they were counted. */
void pcc_fold_notice_removal(const struct fold *fold);

#define FOLD_REMOVAL_NOTICE                                                                        \
    "the file has been removed, but a killed run's counts come back from their journal "           \
    "('profcc-data clean' removes both)"

/* The name of the draft that stands for a unit's .gcda, at `path`, while it is UNIT_STAGED. */
const char *pcc_fold_draft(const struct journal *journal, uint32_t index, const char *path);

/* A journal that no process writes any more, locked and mapped. */
struct orphan {
    struct pcc_file file;
    char *view;
    const char *problem; /* with ORPHAN_BAD, as is `error` */
    int error;
};

enum orphan_state {
    ORPHAN_TAKEN,
    ORPHAN_LIVE,
    ORPHAN_BUSY, /* another process is folding it */
    ORPHAN_GONE,
    ORPHAN_BAD
};

/* Fills in fold->journal. Where files cannot be locked, only a fold that takes risks gets it, and
 * goes by the writer's process id. After ORPHAN_TAKEN, call pcc_orphan_release; with a path, that
 * removes the file. */
enum orphan_state pcc_orphan_take(struct orphan *orphan, struct fold *fold, const char *path);
int pcc_orphan_release(struct orphan *orphan, const char *path);

#endif
