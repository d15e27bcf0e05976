/* What each line of a source holds. */
#ifndef TOOL_SOURCE_SOURCE_LINES_H
#define TOOL_SOURCE_SOURCE_LINES_H

#include "tool/source/lexer.h"

/* A line and a column in one number, so that they compare in the order of the text. */
#define PLACE_AT(line, column) ((uint64_t)(line) << 32 | (column))
#define LINE_OF(place) ((uint32_t)((place) >> 32))
#define COLUMN_OF(place) ((uint32_t)(place))

enum line_kind {
    LINE_EMPTY, /* nothing but spaces and comments */
    LINE_CODE,
    LINE_DEFINITION, /* a part of a #define */
    LINE_DIRECTIVE   /* of any other */
};

struct source_line {
    struct bytes text;
    const unsigned char *code; /* as many bytes, as lexer_code gives them */
    enum line_kind kind;
};

/* All zero for a text that could not be read. */
struct source_lines {
    struct source_line *items; /* in the arena; line 1 is at index 1 */
    size_t count;
    bool known;
    bool may_have_markers; /* the comments that exclude code all hold "COV" */
    enum language language;
    uint32_t system_header; /* the line of a `#pragma GCC system_header`, or 0 */
};

/* The lines point into the file, which may start with a byte-order mark. */
struct source_lines source_lines_read(struct bytes file, enum language language);

/* A line past the end is empty. Where the text is not known, every line is code. */
static inline enum line_kind source_line_kind(const struct source_lines *lines, uint32_t line)
{
    if (!lines->known)
        return LINE_CODE;
    return line && line <= lines->count ? lines->items[line].kind : LINE_EMPTY;
}

/* Whether some code holds a name, a number or a literal. Brackets, operators and the words that
 * only frame a statement do nothing of their own. */
bool code_has_operand(const unsigned char *code, size_t size);

/* The text between two places, as one line and without comments. A long one ends in dots. */
const char *source_excerpt(const struct source_lines *lines, uint64_t start, uint64_t end);

/* Copies in the arena, which are empty for a line that is not there: the code, and the comments
 * with spaces for all else. In a language whose comments are not known, that is the whole line. */
const char *source_line_code(const struct source_lines *lines, uint32_t line);
const char *source_line_comments(const struct source_lines *lines, uint32_t line);

#endif
