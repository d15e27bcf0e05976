/* The data that a verb's arguments name. */
#ifndef TOOL_CLI_DATA_H
#define TOOL_CLI_DATA_H

#include "base/json.h"
#include "tool/cli/arguments.h"
#include "tool/store/store.h"

struct inventory data_find(const struct arguments *arguments, bool takes_merged);
struct cleaning data_clean(const struct arguments *arguments);

/* Lists the files that were left out, in a verb's JSON. */
void data_add_skipped(const struct inventory *inventory, cJSON *document);

#endif
