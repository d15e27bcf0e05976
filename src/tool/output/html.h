/* Web pages of the sources with their counts, through genhtml. */
#ifndef TOOL_OUTPUT_HTML_H
#define TOOL_OUTPUT_HTML_H

#include "tool/model/coverage.h"

void html_write(const struct coverage *coverage, const char *folder);

#endif
