/* A record as the lines of its file, which docs/formats.md describes. */
#ifndef TOOL_DEATH_RECORD_RECORD_TEXT_H
#define TOOL_DEATH_RECORD_RECORD_TEXT_H

#include "tool/death/record/record.h"

bool record_has_magic(struct bytes file);

/* What tells a file from other records, and is the same in its copies. */
struct bytes record_identity(struct bytes file);

/* Whether lines of this version may be appended to the file. */
bool record_is_current(struct bytes file);

/* Adds a file of any known version. Returns NULL, or what is wrong; part of it may have been added.
 */
const char *record_parse(struct record *record, struct bytes file);

/* A file's first line, with a new identity if that is empty. */
const char *record_first_line(struct bytes identity);

/* A line for each group. */
struct bytes record_print(const struct record *record);

#endif
