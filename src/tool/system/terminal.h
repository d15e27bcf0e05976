/* Text for people: colour, progress and counted nouns. */
#ifndef TOOL_SYSTEM_TERMINAL_H
#define TOOL_SYSTEM_TERMINAL_H

#include "base/text.h"

enum colour {
    COLOUR_BOLD = 1,
    COLOUR_RED = 31,
    COLOUR_GREEN = 32,
    COLOUR_YELLOW = 33
};

/* Whether standard output is a terminal that takes escape sequences. */
bool terminal_is_present(void);

/* The text unchanged, unless it goes to a terminal and NO_COLOR is unset. */
const char *terminal_paint(enum colour colour, const char *text);

/* Progress goes to standard error, if that is a terminal. The line is wiped when all is done. */
bool terminal_shows_progress(void);
void terminal_progress(const char *doing, size_t done, size_t total);

/* The text, with "?" for control characters, and spaces up to `width` characters. */
const char *terminal_cell(const char *text, size_t width);
size_t terminal_width(const char *text);

/* "1 file", "2 files". */
const char *counted(uint64_t count, const char *noun);

/* "a", "a and 2 others"; NULL for none. */
const char *first_and_others(struct list names);

#endif
