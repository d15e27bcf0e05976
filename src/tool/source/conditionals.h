/* Tells which lines of C a preprocessor is sure to have kept. */
#ifndef TOOL_SOURCE_CONDITIONALS_H
#define TOOL_SOURCE_CONDITIONALS_H

#include "tool/source/source_lines.h"

/* A directive's text from its name on, in the arena. It is "" for another line, and has the text of
 * strings. */
const char *directive_at(const struct source_lines *text, uint32_t line);

/* Both have a flag for each line. The result, in the arena, is set within each arm of an #if that
 * has no compiled line, unless that is an include guard. */
const bool *conditionals_in_doubt(const struct source_lines *text, const bool *is_compiled);

#endif
