/* `who` for a change: the named runs that it could affect. */
#ifndef TOOL_CLI_WHO_CHANGED_H
#define TOOL_CLI_WHO_CHANGED_H

#include "tool/cli/arguments.h"
#include "tool/store/inventory.h"

/* Sorted names. Each reason to take more than those that ran the changed code is a warning. */
struct list who_changed(const struct arguments *arguments, struct inventory *data);

#endif
