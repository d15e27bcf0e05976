/* profcc.yaml, in which a project states its options once. */
#ifndef TOOL_CLI_CONFIG_H
#define TOOL_CLI_CONFIG_H

#include "tool/cli/arguments.h"

/* Gives `arguments` what the text has for its verb, unless the command line has that option. `who`
 * and `watch` take from report's section what `allowed` has. Returns NULL, or "file:line: problem".
 */
const char *config_add(struct arguments *arguments, const char *allowed, const char *file,
                       struct bytes yaml);

/* The same for the file that the arguments choose. A faulty one is fatal. */
void config_load(struct arguments *arguments, const char *allowed);

#endif
