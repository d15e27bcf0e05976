/* The file in which this process counts. */
#ifndef RUNTIME_GCOV_JOURNAL_FILE_H
#define RUNTIME_GCOV_JOURNAL_FILE_H

#include "journal/fold.h"
#include "runtime/gcov/units.h"

/* Milliseconds to wait for a locked .gcda. Giving up loses nothing if the journal is on disk. */
enum {
    PATIENCE_WITH_JOURNAL = 3000,
    PATIENCE_WITHOUT_JOURNAL = 20000
};

struct journal_file {
    struct journal journal; /* its header is NULL while there is none */
    struct pcc_text path;
    uint64_t device, inode;
    intptr_t hold;
    bool on_disk; /* otherwise the journal is in memory alone */
};

/* Locks and maps a file like `blank`, and maps it over `pages`. It is one that a dead process has
 * left, or else a new one. With `keep_counts`, what has been counted so far is carried over. */
int pcc_journal_open(struct journal_file *file, struct journal_header *blank,
                     struct pcc_pages pages, bool keep_counts);

/* False if the file is out of reach. The next two take NULL for `opened` then. */
bool pcc_journal_reopen(const struct journal_file *file, struct pcc_file *opened);

/* Gives the journal the further copies of its counters that folding it while live takes. */
int pcc_journal_add_baseline(struct journal_file *file, const struct pcc_file *opened);

/* Maps a thread's set of counters over `place`. One past the journal's last is added. */
int pcc_journal_map_set(struct journal_file *file, const struct pcc_file *opened, size_t index,
                        struct pcc_pages place);

/* Folds, for a build that is running. Returns whether all of it was folded. */
bool pcc_journal_fold(const struct journal_file *file, const struct pcc_file *opened, bool final);

/* Frees the journal's own memory. The file and the pages stay. */
void pcc_journal_unmap(const struct journal *journal);

/* Appends the start of the name that all journals of this description have. */
void pcc_journal_add_stem(struct pcc_text *name, const struct journal *journal);

#endif
