/* Finds the .gcno that gcov needs beside a .gcda. Each build of a unit has a stamp of its own. */
#ifndef TOOL_NOTES_H
#define TOOL_NOTES_H

#include "tool/inventory.h"

const char *notes_beside(const char *counts_path);

/* False if the file is not a .gcno. */
bool notes_stamp(const char *path, uint32_t *stamp);

/* Looks beside the .gcda, where it would be without GCOV_PREFIX, and then at every .gcno under the
 * user's paths, the current folder and the targets of --path-map. NULL if none has the stamp. */
const char *notes_find(struct inventory *inventory, const char *counts_path, uint32_t stamp);

#endif
