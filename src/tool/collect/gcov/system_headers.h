/* Tells the files that gcc took for system headers. */
#ifndef TOOL_COLLECT_GCOV_SYSTEM_HEADERS_H
#define TOOL_COLLECT_GCOV_SYSTEM_HEADERS_H

#include "tool/model/coverage.h"

/* Whether a source, as a .gcno names it, has profcc's mark in its path, or is in a folder that gcc
 * searches anyway. */
enum source_kind system_headers_judge(const char *name);

#endif
