/* Finds brackets and words in a source's code. */
#ifndef TOOL_SOURCE_BRACKETS_H
#define TOOL_SOURCE_BRACKETS_H

#include "tool/source/source_lines.h"

/* The last bracket of the call whose name is at `start`, or `start` if there is no call. */
uint64_t bracket_closing_call(const struct source_lines *text, uint64_t start);

/* The innermost parenthesis from `limit` on that is open at `place`, in its statement; or 0. */
uint64_t bracket_open_at(const struct source_lines *text, uint64_t place, uint64_t limit);

/* The name that only spaces part from `place` on its line, or "". */
const char *word_before(const struct source_lines *text, uint64_t place);

/* If a name ends at `place`, its start; else `place`. */
uint64_t start_of_name_before(const struct source_lines *text, uint64_t place);

/* If a name ends at `place` and arguments follow, the place after those; else `place`. */
uint64_t bracket_after_arguments(const struct source_lines *text, uint64_t place);

/* The brace that closes the first one from `place` on; 0 if there is none. */
uint64_t bracket_closing_brace(const struct source_lines *text, uint64_t place);

/* A space past the end of a line, and 0 past the end of the text. */
unsigned char character_at(const struct source_lines *text, uint64_t place);

/* The last that is no space; 0 if there is none. */
unsigned char character_before(const struct source_lines *text, uint64_t place);

/* Whether only white space lies between `place` and a closing bracket. */
bool bracket_closes_next(const struct source_lines *text, uint64_t place);

/* The next word of code, or the next other character, which `place` moves past; "" at `end`. */
const char *word_take(const struct source_lines *text, uint64_t *place, uint64_t end);

#endif
