/* A process takes over a journal of its build that a dead one has left, and counts on from there.
 * So starting and forking fold nothing. */
#ifndef RUNTIME_GCOV_ADOPTION_H
#define RUNTIME_GCOV_ADOPTION_H

#include "runtime/gcov/units.h"

bool pcc_adoption_is_same_build(const struct journal_header *one,
                                const struct journal_header *other);

/* `found` has as many bytes mapped as `blank` has. One that was left half folded cannot be adopted.
 */
bool pcc_adoption_is_possible(const struct journal_header *found,
                              const struct journal_header *blank, uint64_t file_size);

/* Starts this process's run in a locked journal. One that has been used has a baseline. */
void pcc_adoption_begin(const struct journal *journal, const struct journal_header *blank);

/* Adds what the program has counted before it had a journal. The blank one serves as scratch. */
void pcc_adoption_add_early_counts(const struct journal *journal, const struct journal *blank,
                                   struct pcc_pages pages);

#endif
