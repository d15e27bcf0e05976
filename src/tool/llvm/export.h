/* Reads the LCOV that llvm-cov exports. */
#ifndef TOOL_LLVM_EXPORT_H
#define TOOL_LLVM_EXPORT_H

#include "tool/model/coverage.h"

/* Records of the sources in the arena, with their items and paths as the text has them. */
struct exported {
    struct source *items;
    size_t count;
};

/* The text is cut up, and must last as long as the records. */
struct exported export_read(char *text);

#endif
