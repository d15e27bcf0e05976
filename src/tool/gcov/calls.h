/* The calls of data/format.h that have a file of their own in this folder. */
#ifndef TOOL_GCOV_CALLS_H
#define TOOL_GCOV_CALLS_H

#include "tool/data/format.h"

bool gcov_inspect_binary(const struct binary *binary, struct inspection *result);
void gcov_inspect_files(struct inventory *data, struct file_states *states);
const char *gcov_merge(struct inventory *data, const char *output, bool strict);
void gcov_collect(struct report_data *report);
bool gcov_is_journal(struct bytes file);
void gcov_record_death(struct record *record, const struct death *death);
bool gcov_has_counts_of(const struct group *group);
void gcov_clean(struct cleaning *cleaning);

#endif
