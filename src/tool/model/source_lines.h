/* What each line of a source holds, by the lexical rules of C and C++ unless it is in another
 * language. */
#ifndef TOOL_MODEL_SOURCE_LINES_H
#define TOOL_MODEL_SOURCE_LINES_H

#include "base/text.h"

enum line_kind {
    LINE_EMPTY, /* nothing but spaces and comments */
    LINE_CODE,
    LINE_DEFINITION, /* a part of a #define */
    LINE_DIRECTIVE   /* of any other */
};

struct source_line {
    struct bytes text;
    enum line_kind kind;
};

struct source_lines {
    struct source_line *items; /* in the arena; line 1 is at index 1 */
    size_t count;
    bool known;             /* the text could be read */
    uint32_t system_header; /* the line of a `#pragma GCC system_header`, or 0 */
};

struct source_lines source_lines_read(struct bytes text);

/* Goes by the file's name. In other languages only blank lines, and Rust's comments that fill a
 * line, are empty. */
struct source_lines source_lines_read_as(const char *path, struct bytes text);

#define C_EXTENSIONS                                                                               \
    ".c .h .cc .cp .cpp .cxx .c++ .hh .hpp .hxx .h++ .tcc .ipp .inl .cppm .m .mm .cu .hip"

/* A line past the end is empty. Where the text is not known, every line is code. */
static inline enum line_kind source_line_kind(const struct source_lines *lines, uint32_t line)
{
    if (!lines->known)
        return LINE_CODE;
    return line && line <= lines->count ? lines->items[line].kind : LINE_EMPTY;
}

#endif
