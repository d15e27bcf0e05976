/* Makes a coverage of each named run. */
#ifndef TOOL_COLLECT_EACH_RUN_H
#define TOOL_COLLECT_EACH_RUN_H

#include "tool/collect/collect.h"

struct run_visit {
    struct selection selection;
    struct text_cache *texts;

    /* Gets the settled lines of the functions that ran. All that it leaves in the arena is
     * released. */
    void (*visit)(void *context, const char *name, struct coverage *run, bool lacks_data);
    void *context;
};

/* The inventory need not have the files within the runs' folders. */
void each_run_visit(struct inventory *data, struct run_visit visit);

#endif
