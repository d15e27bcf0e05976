/* Text in XML and HTML. */
#ifndef TOOL_OUTPUT_MARKUP_H
#define TOOL_OUTPUT_MARKUP_H

#include "base/text.h"

/* Fit for content and for an attribute in double quotes. What XML cannot hold becomes U+FFFD. */
void markup_add(struct buffer *page, struct bytes text);
const char *markup_text(const char *text);

#endif
