/* Finds the .gcno that belongs to a .gcda. Each build of a unit has a stamp of its own. */
#ifndef TOOL_STORE_GCOV_GCNO_H
#define TOOL_STORE_GCOV_GCNO_H

#include "tool/store/inventory.h"

const char *gcno_beside(const char *gcda_path);

/* False if the file is not a .gcno. */
bool gcno_stamp(const char *path, uint32_t *stamp);

/* Looks beside the .gcda, where it would be without GCOV_PREFIX, and then at every .gcno under the
 * user's paths, the current folder and the targets of --path-map. NULL if none has the stamp. */
const char *gcno_find(struct inventory *inventory, const char *gcda_path, uint32_t stamp);

/* For a .gcda that has none: the one that stands where its own would, or NULL. */
const char *gcno_of_later_build(const struct inventory *inventory, const char *gcda_path);

#endif
