/* Saved folders: what `snapshot` and `merge` write. They appear whole or not at all, and a search
 * for data does not enter them. Every failure is fatal. */
#ifndef TOOL_STORE_SAVED_H
#define TOOL_STORE_SAVED_H

#include <stdbool.h>

/* An empty file in a snapshot that was taken while a program was running. */
#define SNAPSHOT_LIVE_NAME "live"

/* Starts a folder beside `path`, marked with its kind and a version; publishing it replaces
 * `path`. That must be missing, empty, or a folder of the same kind. */
const char *saved_start(const char *path, const char *kind);
void saved_publish(const char *path);

bool is_saved_folder(const char *path);

/* Fails if it is of that kind, but from a later version. */
bool saved_is_of_kind(const char *path, const char *kind);

#endif
