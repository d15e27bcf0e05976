/* Tells a source's code from its comments and literals, by the lexical rules of its language. */
#ifndef TOOL_SOURCE_LEXER_H
#define TOOL_SOURCE_LEXER_H

#include "base/text.h"

enum language {
    LANGUAGE_OTHER, /* whose text is all taken for code */
    LANGUAGE_C,     /* with C++, Objective-C and CUDA */
    LANGUAGE_RUST
};

/* Goes by the file's name. One without an extension is taken for a C++ header. */
enum language language_of(const char *path);

/* Whether the extension leaves no doubt of the language. */
bool language_is_certain(const char *path);

/* Whether it is that of a file which is given to a compiler of C, and not that of a header. */
bool language_is_compiled_alone(const char *path);

enum {
    CODE_BLANK = ' ',  /* stands for each byte of a comment, and of a line splice */
    CODE_LITERAL = '"' /* stands for each byte of a string or a character, quotes included */
};

/* The text with those bytes replaced, in the arena and at the same offsets. So the line breaks that
 * are left are the ones that end a directive. */
struct bytes lexer_code(struct bytes text, enum language language);

#endif
