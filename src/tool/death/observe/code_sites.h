/* What the addresses of a program or library on disk mean, for a report. A profcc-data without
 * libdw knows nothing of them. */
#ifndef TOOL_DEATH_OBSERVE_CODE_SITES_H
#define TOOL_DEATH_OBSERVE_CODE_SITES_H

#include "tool/death/record/death.h"

/* `key` is as call_key makes it. NULL if the file cannot be read. */
const struct code_site *code_site_of_call(const char *path, uint64_t key);

/* Whether any code comes from the places after `start` and before `end`, each a line above a
 * column, in a source with that base name. To be known, some line from `line` up to there has to
 * have code. */
enum code_presence code_presence_in_file(const char *path, const char *name, uint32_t line,
                                         uint64_t start, uint64_t end);

#endif
