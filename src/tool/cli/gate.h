/* Whether a report passes what its options ask of it. */
#ifndef TOOL_CLI_GATE_H
#define TOOL_CLI_GATE_H

#include "tool/cli/arguments.h"
#include "tool/model/summary.h"
#include "tool/store/inventory.h"

/* Takes the whole coverage, before a diff has narrowed it. Fails if a threshold is on a figure that
 * the data lacks. */
void gate_prepare(const struct arguments *arguments, struct coverage *coverage);

/* Says why not, and returns the exit status. */
int gate_judge(const struct arguments *arguments, const struct coverage *coverage,
               const struct inventory *data);

#endif
