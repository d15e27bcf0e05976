/* Files that profcc-data writes: scratch ones, and results that appear whole or not at all.
 * Every failure is fatal. */
#ifndef TOOL_OUTPUT_H
#define TOOL_OUTPUT_H

#include "base/text.h"

/* A new path that ends in `name`, in a private folder that goes when this process exits. */
const char *output_scratch(const char *name);

/* Removes that folder now, before a long listing can meet a closed pipe. */
void output_remove_scratch(void);

/* Exits, and so cleans up, if the user has interrupted since there was something to clean up. */
void output_heed_interrupt(void);

/* Makes the folders that the path needs. */
void output_write(const char *path, struct bytes content);
void output_publish(const char *path, struct bytes content);

/* Starts a folder beside `path`, marked with its kind and a version; publishing it replaces
 * `path`. That must be missing, empty, or a folder of the same kind. */
const char *output_start_folder(const char *path, const char *kind);
void output_publish_folder(const char *path);

bool output_is_own_folder(const char *path);

/* Fails if it is of that kind, but from a later version. */
bool output_is_folder_of_kind(const char *path, const char *kind);

#endif
