#include "tool/output/lcov.h"

#include <inttypes.h>
#include <string.h>

static void add_functions(struct buffer *text, struct functions functions)
{
    for (size_t i = 0; i < functions.count; i++)
        buffer_add_format(text, "FN:%" PRIu32 ",%s\n", functions.items[i].line,
                          functions.items[i].name);
    for (size_t i = 0; i < functions.count; i++)
        buffer_add_format(text, "FNDA:%" PRIu64 ",%s\n", functions.items[i].count,
                          functions.items[i].name);
    buffer_add_format(text, "FNF:%zu\nFNH:%zu\n", functions.count, rows_covered(ROWS(functions)));
}

/* lcov 2 refuses a line that ran and took none of its branches, as when a call in its condition
 * never returned. No count would be true there, so those branches are left out. */
static void add_branches(struct buffer *text, const struct source *source)
{
    struct lines lines = source->lines;
    size_t total = 0;
    for (const struct line *line = lines.items; line < lines.items + lines.count; line++) {
        struct branches branches = source_branches_at(source, line->line);
        if (line->count && !rows_covered(ROWS(branches)))
            continue;
        for (size_t i = 0; i < branches.count; i++, total++)
            buffer_add_format(text, "BRDA:%" PRIu32 ",0,%zu,%" PRIu64 "\n", line->line, i,
                              branches.items[i].count);
    }
    buffer_add_format(text, "BRF:%zu\nBRH:%zu\n", total, rows_covered(ROWS(source->branches)));
}

struct bytes lcov_write(const struct coverage *coverage)
{
    struct buffer text = {0};
    for (size_t i = 0; i < coverage->count; i++) {
        const struct source *source = coverage->sources[i];
        struct lines lines = source->lines;
        const char *path = coverage_path(coverage, source->path);
        if (strpbrk(path, "\r\n"))
            fail("LCOV cannot hold the line break in the name %s; leave it out with --exclude",
                 path);
        buffer_add_format(&text, "SF:%s\n", path);
        add_functions(&text, source->functions);
        add_branches(&text, source);
        for (size_t at = 0; at < lines.count; at++)
            buffer_add_format(&text, "DA:%" PRIu32 ",%" PRIu64 "\n", lines.items[at].line,
                              lines.items[at].count);
        buffer_add_format(&text, "LF:%zu\nLH:%zu\nend_of_record\n", lines.count,
                          rows_covered(ROWS(lines)));
    }
    return buffer_bytes(&text);
}
