/* The change that --diff or --diff-base names. */
#ifndef TOOL_CLI_CHANGE_H
#define TOOL_CLI_CHANGE_H

#include "tool/cli/arguments.h"
#include "tool/model/diff_paths.h"

bool change_is_given(const struct arguments *arguments);

/* The result has no folder if where the names start has to be guessed. Failure is fatal. */
struct diff_base change_read(const struct arguments *arguments, struct diff *diff);

#endif
