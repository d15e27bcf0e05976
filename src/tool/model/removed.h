/* Tells a source that has been removed from one that is elsewhere, with the rest of its project. */
#ifndef TOOL_MODEL_REMOVED_H
#define TOOL_MODEL_REMOVED_H

#include <stdbool.h>

/* Whether the file is missing, and the nearest folder above it has other sources, but none that
 * it is generated from. */
bool source_was_removed(const char *path);

#endif
