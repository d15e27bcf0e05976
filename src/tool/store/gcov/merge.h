/* Makes the folder that gcc's -fprofile-use takes. */
#ifndef TOOL_STORE_GCOV_MERGE_H
#define TOOL_STORE_GCOV_MERGE_H

#include "tool/store/inventory.h"

const char *gcov_merge(struct inventory *data, const char *output, bool strict);

#endif
