#include "tool/output/lcov.h"

#include "tool/model/functions.h"
#include "tool/model/summary.h"

#include <inttypes.h>
#include <string.h>

/* Any one instance's symbol would say that that instance had all of a template's calls. */
static const char *name_of(const struct function *function, struct map *names)
{
    const char *name = function->instance_count > 1 ? function_title(function) : function->name;
    if (strchr(name, ','))
        name = function_symbol(function);
    while (!map_add(names, text_bytes(name)))
        name = text_format("%s.%" PRIu32, name, function->line);
    return name;
}

struct extent {
    uint32_t first, last; /* both 0 if the function has none that lcov 2 would take */
};

/* lcov 2 refuses a function that did not run and holds a line that did, such as one that it shares
 * with the function around it. */
static struct extent extent_of(const struct source *source, const struct function *function)
{
    struct lines lines = source->lines;
    uint32_t last = function->end_line;
    size_t at = rows_position(ROWS(lines), function->line);
    if (!last)
        last = function + 1 < source->functions.items + source->functions.count &&
                       function[1].line > function->line
                   ? function[1].line - 1
                   : lines.items[lines.count - 1].line;
    if (function->count)
        return source_highest_count(source, function->line, last)
                   ? (struct extent){function->line, last}
                   : (struct extent){0};
    struct extent extent = {function->line, 0};
    for (; at < lines.count && lines.items[at].line <= last &&
           !(extent.last && lines.items[at].count);
         at++) {
        if (lines.items[at].count)
            extent.first = lines.items[at].line + 1;
        else
            extent.last = lines.items[at].line;
    }
    return extent.last ? extent : (struct extent){0};
}

static void add_functions(struct buffer *text, const struct source *source, int version)
{
    struct functions functions = source->functions;
    struct buffer counts = {0};
    struct map names = {0};
    struct tally tally = {0};
    for (const struct function *function = functions.items;
         function < functions.items + functions.count; function++) {
        struct extent extent =
            version > 1 ? extent_of(source, function) : (struct extent){function->line, 0};
        if (!extent.first)
            continue;
        const char *name = name_of(function, &names);
        buffer_add_format(text, "FN:%" PRIu32 ",%s%s\n", extent.first,
                          extent.last ? text_format("%" PRIu32 ",", extent.last) : "", name);
        buffer_add_format(&counts, "FNDA:%" PRIu64 ",%s\n", function->count, name);
        tally.total++;
        tally.covered += function->count != 0;
    }
    map_free(&names);
    buffer_add_format(text, "%sFNF:%" PRIu64 "\nFNH:%" PRIu64 "\n", buffer_text(&counts),
                      tally.total, tally.covered);
}

/* lcov 2 refuses a line that ran and took none of its branches, as when a call in its condition
 * never returned. No count would be true there, so those branches are left out. */
static void add_branches(struct buffer *text, const struct source *source, int version)
{
    struct lines lines = source->lines;
    size_t total = 0;
    for (const struct line *line = lines.items; line < lines.items + lines.count; line++) {
        struct branches branches = source_branches_at(source, line->line);
        if (line->count && !rows_covered(ROWS(branches)))
            continue;
        for (size_t i = 0; i < branches.count; i++, total++)
            buffer_add_format(text, "BRDA:%" PRIu32 ",%s0,%zu,%" PRIu64 "\n", line->line,
                              version > 1 && branches.items[i].is_throw ? "e" : "", i,
                              branches.items[i].count);
    }
    buffer_add_format(text, "BRF:%zu\nBRH:%zu\n", total, rows_covered(ROWS(source->branches)));
}

struct bytes lcov_write(const struct coverage *coverage, int version)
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
        add_functions(&text, source, version);
        add_branches(&text, source, version);
        for (size_t at = 0; at < lines.count; at++)
            buffer_add_format(&text, "DA:%" PRIu32 ",%" PRIu64 "\n", lines.items[at].line,
                              lines.items[at].count);
        buffer_add_format(&text, "LF:%zu\nLH:%zu\nend_of_record\n", lines.count,
                          rows_covered(ROWS(lines)));
    }
    return buffer_bytes(&text);
}
