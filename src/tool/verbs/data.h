/* How every verb reaches the data, whatever its format. */
#ifndef TOOL_VERBS_DATA_H
#define TOOL_VERBS_DATA_H

#include "tool/arguments.h"
#include "tool/data/format.h"

enum {
    DATA_FORMAT_COUNT = 2
};
extern const struct data_format *const data_formats[DATA_FORMAT_COUNT];

/* The files under the verb's paths, once the writers that are exiting have let go. */
struct inventory data_find(const struct arguments *arguments, bool takes_merged);

struct recovery data_recover(struct inventory *data, bool name_failures);
/* Fills in the report's coverage, which is not finished yet. */
void data_collect(struct report_data *report);

/* Gives the settled lines that ran in each named run. All that a visit leaves in the arena is
 * released. */
void data_visit_runs(struct inventory *data, struct selection selection,
                     void (*visit)(void *context, const char *name, struct coverage *coverage),
                     void *context);

struct cleaning data_clean(const struct arguments *arguments);

struct inspection data_inspect(const struct object *object);

/* Whether a process that has the file mapped counts in it. */
bool data_is_counted_in(const char *path);

/* What a report needs to know of a death. */
struct record data_record_death(const struct death *death);
bool data_has_counts_of(const struct group *group);

#endif
