/* Rows that amend the counts of one unit, by their texts. */
#ifndef TOOL_GCOV_AMENDMENTS_H
#define TOOL_GCOV_AMENDMENTS_H

#include "tool/data/record.h"
#include "tool/gcov/unfinished.h"

const char *amendment_text(const struct amendment *amendment, const char *function);

/* For calls of one of clang's functions that stopped at an entry of its notes_lines. */
const char *halt_text(const struct noted_function *function, size_t place);

/* `rows` leads from those texts to rows, and may be NULL. A row is used up by the first count that
 * it fits. `count` is gcov's number. */
uint64_t amendment_apply(const struct map *rows, const struct amendment *which,
                         const char *function, const cJSON *count);

#endif
