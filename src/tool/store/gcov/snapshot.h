/* How a snapshot keeps gcc's counts. A .gcda has no identity but its path, so copies go by that. */
#ifndef TOOL_STORE_GCOV_SNAPSHOT_H
#define TOOL_STORE_GCOV_SNAPSHOT_H

#include "tool/store/inventory.h"

size_t gcov_snapshot(struct inventory *data, const char *folder, bool *live);

/* `path` is from unit_path. */
const char *snapshot_copy_of(const char *folder, const char *path);

/* Records .gcda files that have been removed, and whose next counts will therefore all be new. */
void snapshot_record_cleaned(const char *folder, struct list paths);

/* Those paths, sorted. */
struct list snapshot_cleaned(const char *folder);

#endif
