/* Turning argument lists into text and back, in each syntax that profcc meets. */
#ifndef BASE_QUOTE_H
#define BASE_QUOTE_H

#include "base/text.h"

enum quoting {
    QUOTING_GNU,     /* response files of gcc and clang */
    QUOTING_WINDOWS, /* Windows command lines, and response files of clang-cl */
};

struct list quote_split(const char *text, enum quoting quoting);

/* quote_split gives the same words back. */
const char *quote_join(struct list words, enum quoting quoting);

/* Ready to paste into this system's shell. */
const char *quote_for_shell(struct list words);

#endif
