/* The files that hold records of deaths. */
#ifndef TOOL_DATA_RECORDS_H
#define TOOL_DATA_RECORDS_H

#include "tool/data/cleaning.h"
#include "tool/data/record.h"

/* Adds the inventory's records, each once however often it has been copied. */
void records_read(struct record *record, struct inventory *data, int sign);

/* Adds lines to the file at `path`, which other processes add to as well. Now and then this sums up
 * its lines. If they are very many, it keeps only the groups that `is_current` accepts. False, with
 * errno set, if the file cannot be written. */
bool records_append(const char *path, struct bytes more,
                    bool (*is_current)(const struct group *group));

/* Removes the records and the labels of named runs, unless some counts had to stay. */
void records_clean(struct cleaning *cleaning);

#endif
