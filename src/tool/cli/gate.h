/* Whether a report passes what its options ask of it. */
#ifndef TOOL_CLI_GATE_H
#define TOOL_CLI_GATE_H

#include "base/json.h"
#include "tool/cli/arguments.h"
#include "tool/model/summary.h"
#include "tool/store/inventory.h"

/* Says why not, and returns the exit status. */
int gate_judge(const struct arguments *arguments, const struct coverage *coverage,
               const struct summary *summary, const struct inventory *data);

#endif
