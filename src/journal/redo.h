/* Writes a .gcda in place, which takes a fraction of the time of replacing it. The journal's redo
 * record makes that safe against a kill. */
#ifndef JOURNAL_REDO_H
#define JOURNAL_REDO_H

#include "format/journal.h"
#include "os/replace.h"

/* The steps of one write. The unit's state has UNIT_WRITING between the two. `older` is what the
 * guarded file holds. Preparing fails unless the file would be valid after each page. */
bool pcc_redo_prepare(const struct journal *journal, const struct gcda_writer *newer,
                      const unsigned char *older, size_t older_size);
void pcc_redo_write(const struct journal *journal, const struct pcc_file *journal_file,
                    const struct pcc_file *file);

enum redo_state {
    REDO_UNWRITTEN,
    REDO_TORN,
    REDO_WRITTEN
};

enum redo_state pcc_redo_state(const struct journal *journal);

/* After a torn write: makes a .gcda, of the record's size, with the counts that are still missing.
 */
void pcc_redo_remainder(const struct journal *journal, unsigned char *remainder);

#endif
