/* A source file's text, in lines as a compiler counts them. */
#ifndef TOOL_SOURCE_SOURCE_TEXT_H
#define TOOL_SOURCE_SOURCE_TEXT_H

#include "base/text.h"

#define WHERE_SOURCES_ARE "say where the sources are with --path-map OLD=NEW"

/* Without any byte-order mark. */
struct bytes source_text_without_mark(struct bytes file);

/* The same, from a path. False, with errno set, if it cannot be read. */
bool source_text_map(const char *path, struct bytes *text);

/* Compilers end a line at CR, at LF, and at both together. */
struct bytes source_text_take_line(struct bytes *text);

#endif
