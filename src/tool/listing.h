/* Sources with their counts: as text, and as web pages. */
#ifndef TOOL_LISTING_H
#define TOOL_LISTING_H

#include "tool/coverage.h"

/* `name` is a path to a source, or the end of one. Fails unless it means just one. */
void listing_print(const struct coverage *coverage, const char *name);

void listing_write_pages(const struct coverage *coverage, const char *folder);

#endif
