/* The file in which this process counts, and those that dead processes of its build left. */
#ifndef RUNTIME_GCOV_JOURNAL_FILE_H
#define RUNTIME_GCOV_JOURNAL_FILE_H

#include "journal/fold.h"
#include "runtime/gcov/units.h"

struct journal_file {
    struct journal journal; /* its header is NULL while there is none */
    struct pcc_text path;
    intptr_t hold;
    bool on_disk; /* otherwise the journal is in memory alone */
};

/* Makes, locks and maps a file like `blank`, and maps it over `pages`. With `keep_counts`, what
 * those hold is carried over. On an error, only file->path has changed. */
int pcc_journal_create(struct journal_file *file, struct journal_header *blank,
                       struct pcc_pages pages, bool keep_counts);

/* Gives the journal the two further copies of its counters that folding it while live takes. */
int pcc_journal_add_baseline(struct journal_file *file);

/* Frees the journal's own memory. The file and the pages stay. */
void pcc_journal_unmap(const struct journal *journal);

/* Folds, for a build that is running. Returns whether all of it was folded. */
bool pcc_journal_fold(const struct journal_file *file, bool final);

/* Folds and removes the dead journals beside this one that have the same description. Without
 * `all`, it may miss some that lie among many live ones. Unless `at_end`, it hardly waits for a
 * locked .gcda, and leaves that for later without a word. */
void pcc_journal_sweep(const struct journal_file *file, bool all, bool at_end);

/* Only the first call in a process reports, since later faults mostly have the same cause. */
void pcc_journal_report(const char *path, const char *problem, int error, const char *outcome);

#endif
