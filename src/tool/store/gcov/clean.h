/* Removes journals and .gcda files. */
#ifndef TOOL_STORE_GCOV_CLEAN_H
#define TOOL_STORE_GCOV_CLEAN_H

#include "tool/store/cleaning.h"

void gcov_clean(struct cleaning *cleaning);

#endif
