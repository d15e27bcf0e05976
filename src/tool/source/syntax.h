/* What each byte of a line is, for colouring it. */
#ifndef TOOL_SOURCE_SYNTAX_H
#define TOOL_SOURCE_SYNTAX_H

#include "tool/source/source_lines.h"

enum syntax_class {
    SYNTAX_PLAIN,
    SYNTAX_COMMENT,
    SYNTAX_KEYWORD,
    SYNTAX_LITERAL
};

/* Sets an enum syntax_class for each byte of the line. */
void syntax_classify(const struct source_line *line, enum language language,
                     unsigned char *classes);

#endif
