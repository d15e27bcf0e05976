/* The mapping stores no term for an expansion, which is the place where a macro is used. */
#ifndef TOOL_READ_COVMAP_EXPANSIONS_H
#define TOOL_READ_COVMAP_EXPANSIONS_H

#include "tool/read/covmap/mapped_file.h"

/* Also mends the terms that clang is known to get wrong in macros. The files must form a tree. */
void expansions_give_terms(const struct mapped_file *files, size_t count);

#endif
