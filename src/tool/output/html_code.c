#include "tool/output/html_code.h"

#include "base/arena.h"
#include "binary/bytes.h"
#include "tool/output/markup.h"
#include "tool/source/syntax.h"

enum {
    NEVER_RAN = 0x80 /* beside a class */
};

static void mark_span(unsigned char *classes, struct bytes text, uint32_t number,
                      const struct code_span *span)
{
    size_t start = span->line == number && span->column ? span->column - 1 : 0;
    size_t end = span->end_line == number && span->end_column - 1 < text.size ? span->end_column - 1
                                                                              : text.size;
    while (start < end && text.data[start] <= ' ')
        start++;
    for (; start < end && !span->count && !span->ordinal; start++)
        classes[start] |= NEVER_RAN;
}

void html_add_code(struct buffer *page, const struct source_lines *text, uint32_t number,
                   struct code_spans spans, const struct code_span *earlier)
{
    static const char *const tags[] = {[SYNTAX_PLAIN] = "",
                                       [SYNTAX_COMMENT] = "<i class=\"c\">",
                                       [SYNTAX_KEYWORD] = "<i class=\"k\">",
                                       [SYNTAX_LITERAL] = "<i class=\"l\">"};
    if (number > text->count)
        return;
    struct bytes line = text->items[number].text;
    unsigned char *classes = arena_allocate(line.size + 1, 1);
    syntax_classify(&text->items[number], text->language, classes);
    if (earlier)
        mark_span(classes, line, number, earlier);
    for (size_t i = 0; i < spans.count; i++)
        mark_span(classes, line, number, &spans.items[i]);
    for (size_t at = 0, end = 0; at < line.size; at = end) {
        while (end < line.size && classes[end] == classes[at])
            end++;
        const char *tag = tags[classes[at] & ~NEVER_RAN];
        if (classes[at] & NEVER_RAN && !(at && classes[at - 1] & NEVER_RAN))
            buffer_add_text(page, "<mark title=\"never ran\">");
        buffer_add_text(page, tag);
        markup_add(page, bytes_slice(line, at, end - at));
        if (*tag)
            buffer_add_text(page, "</i>");
        if (classes[at] & NEVER_RAN && !(classes[end] & NEVER_RAN))
            buffer_add_text(page, "</mark>");
    }
}
