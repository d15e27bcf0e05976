/* Brings in, at a clean exit, what killed runs of the same build have left. */
#ifndef RUNTIME_GCOV_SWEEP_H
#define RUNTIME_GCOV_SWEEP_H

#include "runtime/gcov/journal_file.h"

/* Folds and removes the dead journals beside this one that have the same description. Without
 * `all`, it may miss some that lie among many live ones. */
void pcc_journal_sweep(const struct journal_file *file, bool all);

#endif
