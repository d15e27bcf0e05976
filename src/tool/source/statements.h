/* The extent of a statement of C or C++. */
#ifndef TOOL_SOURCE_STATEMENTS_H
#define TOOL_SOURCE_STATEMENTS_H

#include "tool/source/source_lines.h"

/* The place after the statement that starts at `place`, or after the space there; 0 if it does not
 * end. */
uint64_t statement_end(const struct source_lines *text, uint64_t place);

#endif
