/* Tells the files that are the system's: headers, and the sources of Rust's libraries. */
#ifndef TOOL_COLLECT_SYSTEM_HEADERS_H
#define TOOL_COLLECT_SYSTEM_HEADERS_H

#include "tool/model/coverage.h"

/* Whether a source, as the data names it, has profcc's mark in its path, or is in a folder that a
 * compiler searches anyway. */
enum source_kind system_headers_judge(const char *name);

#endif
