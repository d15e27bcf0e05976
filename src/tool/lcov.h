/* LCOV tracefiles: what llvm-cov exports, and what coverage services and genhtml take. */
#ifndef TOOL_LCOV_H
#define TOOL_LCOV_H

#include "tool/coverage.h"

/* Adds a record for each wanted source, and returns the paths of those as the text has them.
 * The text is cut up, and must last as long as the records. */
struct list lcov_read(struct coverage *coverage, char *text, const char *binary);

void lcov_write_source(struct buffer *text, const struct source *source);

#endif
