/* The files that hold records of deaths. */
#ifndef TOOL_DEATH_RECORD_RECORD_FILES_H
#define TOOL_DEATH_RECORD_RECORD_FILES_H

#include "tool/death/record/record.h"
#include "tool/store/cleaning.h"

/* Adds the inventory's records times `sign`, each once however often it has been copied. */
void records_read(struct record *record, struct inventory *data, int sign);

/* Writes the sum of the inventory's records, if it has any, into a snapshot's folder. */
void records_snapshot(struct inventory *data, const char *folder);

/* Adds lines to the file at `path`, which other processes add to as well. Now and then this sums up
 * its lines. If they are very many, it keeps only the groups whose counts are still there. Returns
 * NULL, or why the file cannot be written. */
const char *records_append(const char *path, struct bytes more);

/* Removes the records and the labels of named runs, unless some counts had to stay. */
void records_clean(struct cleaning *cleaning);

#endif
