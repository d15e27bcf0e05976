#include "journal/redo.h"

static unsigned char *redo_newer(const struct journal *journal)
{
    return (unsigned char *)(journal->ledger + 1);
}

static unsigned char *redo_older(const struct journal *journal)
{
    return redo_newer(journal) + journal_redo_room(journal->ledger);
}

bool pcc_redo_prepare(const struct journal *journal, const struct gcda_writer *newer,
                      const unsigned char *older, size_t older_size)
{
    bool may_tear = newer->size > PCC_ATOMIC_BYTES;
    if (!journal->ledger || newer->size > journal_redo_room(journal->ledger) ||
        newer->size < older_size ||
        (may_tear && (newer->size != older_size ||
                      !pcc_gcda_is_laid_out_alike(newer->data, older, older_size))))
        return false;
    pcc_copy(redo_newer(journal), newer->data, newer->size);
    pcc_copy(redo_older(journal), older, may_tear ? older_size : 0);
    journal->ledger->redo_size = (uint32_t)newer->size;
    journal->ledger->progress = (uint64_t)(redo_newer(journal) - (unsigned char *)journal->header);
    return true;
}

void pcc_redo_write(const struct journal *journal, const struct pcc_file *journal_file,
                    const struct pcc_file *file)
{
    pcc_overwrite(file, journal_file, &journal->ledger->progress, journal->ledger->redo_size);
}

enum redo_state pcc_redo_state(const struct journal *journal)
{
    uint64_t written = journal_redo_written(journal);
    return !written                               ? REDO_UNWRITTEN
           : written < journal->ledger->redo_size ? REDO_TORN
                                                  : REDO_WRITTEN;
}

void pcc_redo_remainder(const struct journal *journal, unsigned char *remainder)
{
    size_t size = journal->ledger->redo_size;
    pcc_copy(remainder, redo_newer(journal), size);
    pcc_gcda_keep_unwritten(remainder, redo_older(journal), size,
                            (size_t)journal_redo_written(journal));
}
