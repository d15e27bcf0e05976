/* Paths as seen from the current folder. */
#ifndef TOOL_MODEL_SHORT_PATH_H
#define TOOL_MODEL_SHORT_PATH_H

#include <stdbool.h>

/* Relative, if the path is below the current folder. Else the same pointer. */
const char *short_path(const char *path);

/* Whether that is the current folder, or one above it. */
bool short_path_is_around(const char *folder);

#endif
