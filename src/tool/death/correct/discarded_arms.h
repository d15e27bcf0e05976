/* Before version 19, clang does not mark the arm that an `if constexpr` discards, so that lies in
 * the region around it. */
#ifndef TOOL_DEATH_CORRECT_DISCARDED_ARMS_H
#define TOOL_DEATH_CORRECT_DISCARDED_ARMS_H

#include "tool/read/covmap/mapped_file.h"

/* Adds a skipped region to `found` for each, in the arena. */
void discarded_arms_add(struct mapped_file *found, const struct mapped_file *file,
                        const struct source_lines *text);

#endif
