/* Whole .gcda files in memory, in this machine's byte order. Results live in the arena. */
#ifndef TOOL_READ_GCOV_GCDA_H
#define TOOL_READ_GCOV_GCDA_H

#include "base/text.h"
#include "format/gcda.h"

bool gcda_has_magic(struct bytes file);

/* Checks a file of either byte order, and turns it if need be. Returns NULL, or what is wrong. */
const char *gcda_check(struct bytes *file);

/* The rest take files that have passed that check. */
struct gcov_header gcda_header(struct bytes counts);

/* `*sum` may be empty. False, with no change, if the two are not of the same functions. */
bool gcda_add(struct bytes *sum, struct bytes more);

/* Takes away earlier arc counts. False if those cannot have been a part of `*counts`. */
bool gcda_subtract(struct bytes *counts, struct bytes earlier);

/* Removes the negative arcs of threads that were stopped half-way: see format/flow.h. It leaves
 * clang's counts alone. */
void gcda_repair(struct bytes *counts, struct bytes gcno);

/* Adds to both numbers. */
void gcda_tally_functions(struct bytes counts, size_t *reached, size_t *total);

#endif
