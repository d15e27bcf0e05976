/* The extent of a statement of C or C++. */
#ifndef TOOL_SOURCE_STATEMENTS_H
#define TOOL_SOURCE_STATEMENTS_H

#include "tool/source/source_lines.h"

enum {
    LONGEST_STATEMENT_LINES = 1000
};

/* The place after the statement that starts at `place`, or after the space there; 0 if it does not
 * end. */
uint64_t statement_end(const struct source_lines *text, uint64_t place);

/* Whether the end of one line and the start of a later one are in the same statement. This also
 * holds for Rust. */
bool statement_joins(const struct source_lines *text, uint32_t first, uint32_t last);

/* Whether the statement that starts a line is in an arm or under a label that ends before `later`.
 */
bool statement_is_conditional(const struct source_lines *text, uint32_t line, uint32_t later);

#endif
