/* Web pages, which need no server and no network. */
#ifndef TOOL_OUTPUT_HTML_H
#define TOOL_OUTPUT_HTML_H

#include "tool/model/run_sets.h"
#include "tool/model/summary.h"

/* The folder beside index.html that has all else. */
#define HTML_PAGES "profcc"

/* Writes the pages into a folder that is to become HTML_PAGES, and returns the index. */
struct bytes html_write(const struct coverage *coverage, const struct summary *summary,
                        const struct run_sets *runs, const char *pages);

#endif
