/* The text of a line, with its colours and the parts that never ran. */
#ifndef TOOL_OUTPUT_HTML_CODE_H
#define TOOL_OUTPUT_HTML_CODE_H

#include "tool/model/source.h"
#include "tool/source/source_lines.h"

/* `spans` start on the line, and `earlier` is one that never ran and ends there, or NULL. */
void html_add_code(struct buffer *page, const struct source_lines *text, uint32_t number,
                   struct code_spans spans, const struct code_span *earlier);

#endif
