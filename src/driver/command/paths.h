/* The folders that a command names, and what its prefix maps make of a path. */
#ifndef DRIVER_COMMAND_PATHS_H
#define DRIVER_COMMAND_PATHS_H

#include "driver/command/command.h"

/* The values of an option, whether they are joined to it or follow it. */
struct list command_values(const struct command *command, const char *option);

/* The path as the coverage data will have it. */
const char *prefix_map_apply(const struct command *command, const char *path);

/* Each path that the data may have under that name, the name itself last. */
struct list prefix_map_undo(const struct command *command, const char *name);

#endif
