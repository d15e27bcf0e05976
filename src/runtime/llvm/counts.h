/* Moves counts between segments of this module. `base` is an earlier state of `from`. */
#ifndef RUNTIME_LLVM_COUNTS_H
#define RUNTIME_LLVM_COUNTS_H

#include "runtime/llvm/layout.h"

/* Moves the counts that were made in the module's own sections into a segment, or drops them. */
void pcc_counts_drain_sections(char *segment);

/* Adds the counts that `from` has beyond those of `base`. */
void pcc_counts_add(char *to, const char *from, const char *base);

/* The same, and takes them out of `from`. Each counter is in one of the two at every instant, but
 * for a single instruction, during which it is in both. */
void pcc_counts_move(char *to, char *from, const char *base);

/* Makes the counts of `to` those of `from`. */
void pcc_counts_assign(char *to, const char *from);

/* New memory with a segment's counts and nothing else, or NULL. Pages of zeros are not touched. */
char *pcc_counts_copy(const char *segment);

/* Whether any counter in a segment has counted. */
bool pcc_counts_are_any(const char *segment);

#endif
