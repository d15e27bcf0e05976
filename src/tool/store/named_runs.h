/* The folders in which `run --name` keeps the data of each name apart. */
#ifndef TOOL_STORE_NAMED_RUNS_H
#define TOOL_STORE_NAMED_RUNS_H

#include "base/text.h"

/* The file in such a folder that has the name. */
#define RUN_LABEL_NAME "profcc-run.json"

/* Makes the folder for a name below `output`, and returns it. Failure is fatal. */
const char *named_run_prepare(const char *output, const char *name);

/* The name in a label; NULL if it is damaged or from a later version. */
const char *named_run_read(const char *label);

#endif
