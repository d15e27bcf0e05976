/* The page of one source. */
#ifndef TOOL_OUTPUT_HTML_SOURCE_H
#define TOOL_OUTPUT_HTML_SOURCE_H

#include "tool/output/html_parts.h"

struct bytes html_source_page(const struct site_map *site, struct source *const *source);

#endif
