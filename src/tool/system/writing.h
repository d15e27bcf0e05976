/* Files that profcc-data writes: scratch ones, and results that appear whole or not at all.
 * Every failure is fatal. */
#ifndef TOOL_SYSTEM_WRITING_H
#define TOOL_SYSTEM_WRITING_H

#include "base/text.h"

/* The file that keeps a search for data out of a folder of ours. */
#define MARKER_NAME ".profcc-data"

/* A new path that ends in `name`, in a private folder that goes when this process exits. */
const char *scratch_path(const char *name);

/* Removes that folder now, before a long listing can meet a closed pipe. */
void scratch_remove(void);

/* Exits, and so cleans up, if the user has interrupted since there was something to clean up. */
void scratch_heed_interrupt(void);

/* Has one more folder removed along with it; NULL for none. */
void scratch_adopt(const char *folder);

bool is_standard_output(const char *path);

/* Makes the folders that the path needs. */
void write_file(const char *path, struct bytes content);
void write_result(const char *path, struct bytes content);

#endif
