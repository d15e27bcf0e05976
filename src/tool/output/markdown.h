/* The summary for a pull request, or for a job's page. */
#ifndef TOOL_OUTPUT_MARKDOWN_H
#define TOOL_OUTPUT_MARKDOWN_H

#include "tool/model/summary.h"

/* It fits into a comment on GitHub. Paths start at `root`. */
struct bytes markdown_write(const struct coverage *coverage, const struct summary *summary,
                            const char *root);

#endif
