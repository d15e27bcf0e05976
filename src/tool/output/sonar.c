#include "tool/output/sonar.h"

#include "base/path.h"
#include "tool/output/markup.h"

#include <inttypes.h>

/* One line past the end of its file aborts the scan, and a source that has changed may have some.
 */
static void add_lines(struct buffer *xml, const struct source *source)
{
    struct lines lines = source->lines;
    for (const struct line *line = lines.items;
         line < lines.items + lines.count && (source->missing || line->line <= source->line_count);
         line++) {
        struct branches branches = source_branches_at(source, line->line);
        buffer_add_format(xml, "<lineToCover lineNumber=\"%" PRIu32 "\" covered=\"%s\"", line->line,
                          line->count ? "true" : "false");
        if (branches.count)
            buffer_add_format(xml, " branchesToCover=\"%zu\" coveredBranches=\"%zu\"",
                              branches.count, rows_covered(ROWS(branches)));
        buffer_add_text(xml, "/>\n");
    }
}

struct bytes sonar_write(const struct coverage *coverage, const char *root)
{
    struct buffer xml = {0};
    buffer_add_text(&xml, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<coverage version=\"1\">\n");
    for (size_t i = 0; i < coverage->count; i++) {
        buffer_add_format(&xml, "<file path=\"%s\">\n",
                          markup_text(path_relative(root, coverage->sources[i]->path)));
        add_lines(&xml, coverage->sources[i]);
        buffer_add_text(&xml, "</file>\n");
    }
    buffer_add_text(&xml, "</coverage>\n");
    return buffer_bytes(&xml);
}
