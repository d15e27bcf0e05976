/* Whether a report passes what its options ask of it. */
#ifndef TOOL_VERBS_GATE_H
#define TOOL_VERBS_GATE_H

#include "base/json.h"
#include "tool/arguments.h"
#include "tool/data/inventory.h"

/* Says why not, and returns the exit status. */
int gate_judge(const struct arguments *arguments, const cJSON *summary,
               const struct inventory *data);

#endif
