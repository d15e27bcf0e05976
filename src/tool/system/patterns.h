/* Regular expressions, as far as POSIX's and Python's are the same. */
#ifndef TOOL_SYSTEM_PATTERNS_H
#define TOOL_SYSTEM_PATTERNS_H

#include "base/text.h"

/* It lasts as long as the process, and matches only at the start of a text. A faulty one is fatal.
 */
const struct pattern *pattern_compile(const char *expression);
bool pattern_matches(const struct pattern *pattern, const char *text);

#endif
