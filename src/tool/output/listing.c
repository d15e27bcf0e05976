#include "tool/output/listing.h"

#include "base/file.h"
#include "binary/bytes.h"
#include "tool/output/deaths.h"
#include "tool/source/source_text.h"
#include "tool/system/terminal.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

void listing_print(FILE *out, const struct coverage *coverage, const char *name)
{
    const struct source *source = coverage_find(coverage, name);
    if (!source)
        fail("the report has no source named %s; without --show it lists those that it has", name);
    struct lines lines = source->lines;
    struct bytes text;
    if (!source_text_map(source->path, &text))
        fail("cannot read %s: %s; " WHERE_SOURCES_ARE, source->path, strerror(errno));
    fprintf(out, "%s\n",
            terminal_paint(COLOUR_BOLD,
                           terminal_cell(short_path(coverage_path(coverage, source->path)), 0)));
    size_t next = 0;
    const char **deaths = deaths_by_line(coverage, source, text.size);
    for (uint32_t number = 1; text.size; number++) {
        while (next < lines.count && lines.items[next].line < number)
            next++;
        const char *count = "         ";
        bool has_line = next < lines.count && lines.items[next].line == number;
        if (has_line && lines.items[next].is_uncertain)
            count = terminal_paint(COLOUR_YELLOW, "        ?");
        else if (has_line)
            count = terminal_paint(lines.items[next].count ? COLOUR_GREEN : COLOUR_RED,
                                   text_format("%9" PRIu64, lines.items[next].count));
        struct bytes line = source_text_take_line(&text);
        char *code = bytes_field(line, 0, line.size);
        message_tame(code, "\t");
        fprintf(out, "%5" PRIu32 "|%s|%s%s\n", number, count, code,
                deaths[number] ? terminal_paint(COLOUR_YELLOW,
                                                text_format("  <-- died here (%s)", deaths[number]))
                               : "");
    }
}
