#include "tool/output/lcov.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void add_totals(struct buffer *text, const char *prefix, struct items items)
{
    buffer_add_text(
        text, text_format("%sF:%zu\n%sH:%zu\n", prefix, items.count, prefix, items_covered(items)));
}

void lcov_write_source(struct buffer *text, const struct source *source)
{
    if (strpbrk(source->path, "\r\n"))
        fail("LCOV cannot hold the line break in the name %s; leave it out with --exclude",
             source->path);
    buffer_add_text(text, text_format("SF:%s\n", source->path));
    struct items items = source->kinds[ITEM_FUNCTION];
    for (size_t i = 0; i < items.count; i++)
        buffer_add_text(
            text, text_format("FN:%" PRIu32 ",%s\n", items.items[i].line, items.items[i].name));
    for (size_t i = 0; i < items.count; i++)
        buffer_add_text(
            text, text_format("FNDA:%" PRIu64 ",%s\n", items.items[i].count, items.items[i].name));
    add_totals(text, "FN", items);
    char line[80];
    items = source->kinds[ITEM_BRANCH];
    for (size_t i = 0, index = 0; i < items.count; i++) {
        index = i && items.items[i - 1].line == items.items[i].line ? index + 1 : 0;
        snprintf(line, sizeof line, "BRDA:%" PRIu32 ",0,%zu,%" PRIu64 "\n", items.items[i].line,
                 index, items.items[i].count);
        buffer_add_text(text, line);
    }
    add_totals(text, "BR", items);
    items = source->kinds[ITEM_LINE];
    for (size_t i = 0; i < items.count; i++) {
        snprintf(line, sizeof line, "DA:%" PRIu32 ",%" PRIu64 "\n", items.items[i].line,
                 items.items[i].count);
        buffer_add_text(text, line);
    }
    add_totals(text, "L", items);
    buffer_add_text(text, "end_of_record\n");
}

struct bytes lcov_write(const struct coverage *coverage)
{
    struct buffer text = {0};
    for (size_t i = 0; i < coverage->count; i++)
        lcov_write_source(&text, coverage->sources[i]);
    return buffer_bytes(&text);
}
