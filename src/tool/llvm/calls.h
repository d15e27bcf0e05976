/* The calls of data/format.h that have a file of their own in this folder. */
#ifndef TOOL_LLVM_CALLS_H
#define TOOL_LLVM_CALLS_H

#include "tool/data/format.h"

bool llvm_inspect_binary(const struct binary *binary, struct inspection *result);
void llvm_inspect_files(struct inventory *data, struct file_states *states);
const char *llvm_merge(struct inventory *data, const char *output, bool strict);
void llvm_record_death(struct record *record, const struct death *death);
bool llvm_has_counts_of(const struct group *group);
void llvm_collect(struct report_data *report);

#endif
