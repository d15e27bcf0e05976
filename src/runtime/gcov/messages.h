/* What the runtime says about its journal and its folds. */
#ifndef RUNTIME_GCOV_MESSAGES_H
#define RUNTIME_GCOV_MESSAGES_H

#include "journal/fold.h"

/* Only the first call in a process reports, since later faults mostly have the same cause. */
void pcc_journal_report(const char *path, const char *problem, int error, const char *outcome);

/* For struct fold. */
void pcc_journal_complain(const struct fold *fold, const char *path, const char *problem, int error,
                          bool kept);

#endif
