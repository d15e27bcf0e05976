/* Where a unit's .gcda goes, by libgcov's rules: GCOV_PREFIX, GCOV_PREFIX_STRIP, %p and %q{NAME}.
 */
#ifndef RUNTIME_GCOV_PATHS_H
#define RUNTIME_GCOV_PATHS_H

#include <stdbool.h>

/* Records the two variables and the current folder, which the program may change later. */
void pcc_paths_start(void);

/* An absolute path, which lasts until the next call; "" if it is too long. */
const char *pcc_paths_resolve(const char *built);

/* Whether any path so far has had one of the two patterns. */
bool pcc_paths_may_change(void);

#endif
