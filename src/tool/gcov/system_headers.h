/* Tells the files that gcc took for system headers. */
#ifndef TOOL_GCOV_SYSTEM_HEADERS_H
#define TOOL_GCOV_SYSTEM_HEADERS_H

#include "tool/model/coverage.h"

/* The files whose folders profcc has marked in a .gcno. */
struct list system_headers_marked(const char *gcno);

/* Whether a source, as gcov names it, is one of those, or is in a folder that gcc searches anyway.
 */
enum source_kind system_headers_judge(const char *name, struct list marked);

#endif
