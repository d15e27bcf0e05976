#include "runtime/gcov/adoption.h"

#include "os/replace.h"
#include "runtime/gcov/messages.h"

bool pcc_adoption_is_same_build(const struct journal_header *one,
                                const struct journal_header *other)
{
    size_t start = offsetof(struct journal_header, checksum);
    uint64_t end = pcc_journal_description_end(one);
    return end == pcc_journal_description_end(other) &&
           pcc_same((const char *)one + start, (const char *)other + start, (size_t)end - start);
}

bool pcc_adoption_is_possible(const struct journal_header *found,
                              const struct journal_header *blank, uint64_t file_size)
{
    if (found->magic != JOURNAL_MAGIC || found->version != JOURNAL_VERSION ||
        found->phase > PHASE_EXITED || !pcc_adoption_is_same_build(blank, found) ||
        journal_bytes(found) != journal_bytes(blank) ||
        (found->baseline && file_size < journal_bytes(blank) + 24 * blank->counter_words))
        return false;
    const unsigned char *states = (const unsigned char *)found + pcc_journal_description_end(found);
    for (uint32_t i = 0; i < found->unit_count; i++)
        if (states[i] != states[0] || states[i] & ~UNIT_COUNTED)
            return false;
    return true;
}

/* So that a page which stays the same is not written. */
static void copy_counts(uint64_t *to, const struct journal *journal)
{
    for (size_t word = 0; word < journal->header->counter_words; word++) {
        uint64_t count = journal_count(journal, word);
        if (to[word] != count)
            to[word] = count;
    }
}

void pcc_adoption_begin(const struct journal *journal, const struct journal_header *blank)
{
    static struct fold fold;
    struct journal_header *header = journal->header;
    struct journal_ledger *ledger = journal->ledger;
    pcc_copy(&fold.journal, journal, sizeof *journal);
    fold.complain = pcc_journal_complain;
    if (journal->folded) {
        pcc_fold_notice_removal(&fold);
        copy_counts(journal->staged, journal);
        copy_counts(journal->inherited, journal);
    }
    ledger->had_files = pcc_fold_has_files(&fold);
    if (journal->folded) {
        ledger->earlier_abrupt = pcc_journal_abrupt_runs(journal, 0, true);
        ledger->earlier_runs = pcc_journal_runs(journal, 0);
        if (!ledger->earlier_runs && !ledger->earlier_abrupt)
            ledger->origin = blank->id;
        pcc_fill(journal->states, 0, header->unit_count);
    }
    header->process = blank->process;
    header->sharing &= SHARED_IN_RACE;
    header->phase = PHASE_RUNNING;
}

void pcc_adoption_add_early_counts(const struct journal *journal, const struct journal *blank,
                                   struct pcc_pages pages)
{
    const uint64_t *on_pages = (void *)pages.start;
    pcc_units_gather(blank->live, false);
    for (const struct journal_series *series = blank->series;
         series < blank->series + blank->header->series_count; series++) {
        const uint64_t *early = series->first_word < pages.size / 8 ? on_pages : blank->live;
        for (size_t word = series->first_word;
             word < (size_t)series->first_word + series->word_count; word++) {
            if (early[word] && gcov_combining(series->kind) == BY_SUM)
                journal->live[word] += early[word];
            else if (early[word])
                journal->live[word] |= early[word];
        }
    }
}
