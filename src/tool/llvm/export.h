/* Reads the LCOV that llvm-cov exports. */
#ifndef TOOL_LLVM_EXPORT_H
#define TOOL_LLVM_EXPORT_H

#include "tool/model/coverage.h"

/* Adds a record for each wanted source, and returns the paths of those as the text has them.
 * The text is cut up, and must last as long as the records. */
struct list export_read(struct coverage *coverage, char *text, const char *binary);

#endif
