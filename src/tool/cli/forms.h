/* The files that a report's options ask for. */
#ifndef TOOL_CLI_FORMS_H
#define TOOL_CLI_FORMS_H

#include "tool/cli/arguments.h"
#include "tool/model/summary.h"
#include "tool/store/inventory.h"

/* Whether one goes to standard output. Fails if more than one thing would. */
bool forms_take_output(const struct arguments *arguments);

void forms_write(const struct arguments *arguments, const struct coverage *coverage,
                 const struct summary *summary, struct inventory *data);

#endif
