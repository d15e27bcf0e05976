#include "tool/output/markdown.h"

#include "base/arena.h"
#include "base/path.h"
#include "tool/output/caveats.h"
#include "tool/output/deaths.h"
#include "tool/output/table.h"
#include "tool/system/terminal.h"

#include <inttypes.h>
#include <string.h>

/* Together they stay under the 65,536 characters of a comment. */
enum {
    BYTES_OF_CRASHES = 10000,
    BYTES_OF_CAVEATS = 10000,
    BYTES_OF_FILES = 40000,
    LONGEST_NAME = 300,
    MOST_RANGES = 50,
    WORST_FILES = 20
};

/* Nothing within a code span is markup, a link or a mention. */
static const char *as_code(const char *text)
{
    size_t length = strlen(text);
    const char *fence = "`";
    text = terminal_cell(text_as_utf8(length > LONGEST_NAME
                                          ? text_format("...%s", text + length - LONGEST_NAME)
                                          : text),
                         0);
    while (strstr(text, fence))
        fence = text_format("%s`", fence);
    return text_format("%s%s%s%s%s", fence, fence[1] ? " " : "", text, fence[1] ? " " : "", fence);
}

static void add_list(struct buffer *text, const char *title, struct list items, size_t count,
                     size_t room)
{
    size_t start = text->size;
    size_t shown = 0;
    if (count)
        buffer_add_format(text, "\n### %s\n\n", title);
    for (; shown < items.count && text->size - start + strlen(items.items[shown]) < room; shown++)
        buffer_add_format(text, "- %s\n", items.items[shown]);
    if (shown < count)
        buffer_add_format(text, "- and %zu more\n", count - shown);
}

static void add_totals(struct buffer *text, const struct summary *summary)
{
    buffer_add_text(text, "| | Covered | Total | Share |\n|---|--:|--:|--:|\n");
    for (enum measure measure = 0; measure < MEASURE_COUNT;
         measure = summary_next(summary, measure)) {
        struct tally tally = summary->total.tallies[measure];
        buffer_add_format(text, "| %s | %" PRIu64 " | %" PRIu64 " | %s |\n",
                          measure_titles[measure], tally.covered, tally.total,
                          table_percent(tally));
    }
}

static const char *name_of(const struct coverage *coverage, const char *root, const char *path)
{
    const char *below = text_after(path, path_join(root, ""));
    return below ? below : coverage_path(coverage, path);
}

static void add_crashes(struct buffer *text, const struct coverage *coverage, const char *root)
{
    struct death_groups groups = deaths_group(coverage);
    struct list items = {0};
    for (size_t i = 0; i < groups.crash_count; i++) {
        const struct frame *frame = groups.items[i].frame;
        list_add(
            &items,
            text_format("%s ended by %s in %s at %s", counted(groups.items[i].runs, "run"),
                        as_code(groups.items[i].ends[0]->cause), as_code(frame->function),
                        as_code(text_format("%s:%" PRIu32, name_of(coverage, root, frame->path),
                                            frame->line))));
    }
    add_list(text, "Crashes", items, items.count, BYTES_OF_CRASHES);
}

struct missed_file {
    size_t index;
    uint64_t lines;
};

static int compare_missed(const void *left, const void *right)
{
    const struct missed_file *one = left;
    const struct missed_file *other = right;
    ORDER_BY(other->lines, one->lines);
    return order_of(one->index, other->index);
}

static void add_missed(struct buffer *text, const struct coverage *coverage,
                       const struct summary *summary, const char *root)
{
    struct missed_file *files = NULL;
    size_t count = 0;
    for (size_t i = 0; i < summary->count; i++) {
        struct tally lines = summary->files[i].tallies[MEASURE_LINES];
        if (lines.covered < lines.total)
            *ARENA_PUSH(files, count) = (struct missed_file){i, lines.total - lines.covered};
    }
    array_sort(files, count, sizeof *files, compare_missed);
    struct list items = {0};
    for (size_t i = 0; i < count && (coverage->has_diff || i < WORST_FILES); i++) {
        struct list ranges = table_ranges(summary_missed(coverage->sources[files[i].index]));
        const char *more = ranges.count > MOST_RANGES ? ", and more" : "";
        if (*more)
            ranges.count = MOST_RANGES;
        list_add(
            &items,
            text_format("%s: %s",
                        as_code(name_of(coverage, root, coverage->sources[files[i].index]->path)),
                        coverage->has_diff ? text_format("%s%s", list_join(ranges, ", "), more)
                                           : counted(files[i].lines, "line")));
    }
    add_list(text,
             coverage->has_diff ? "Changed lines that did not run"
                                : "Files with the most lines that did not run",
             items, count, BYTES_OF_FILES);
}

/* A caveat may hold the name of a file, so each is a block of code. */
static void add_caveats(struct buffer *text, struct list caveats)
{
    size_t start = text->size;
    size_t shown = 0;
    if (caveats.count)
        buffer_add_text(text, "\n### Caveats\n\n");
    for (; shown < caveats.count &&
           text->size - start + 3 * strlen(caveats.items[shown]) < BYTES_OF_CAVEATS;
         shown++)
        buffer_add_format(text, "    %s\n", text_as_utf8(caveats.items[shown]));
    if (shown < caveats.count)
        buffer_add_format(text, "    (and %zu more)\n", caveats.count - shown);
}

struct bytes markdown_write(const struct coverage *coverage, const struct summary *summary,
                            const char *root)
{
    struct buffer text = {0};
    buffer_add_format(&text, "## Coverage%s\n\n",
                      coverage->has_diff ? " of the changed lines" : "");
    if (coverage->count)
        add_totals(&text, summary);
    else
        buffer_add_text(&text, "The data has no line that the change touches.\n");
    add_crashes(&text, coverage, root);
    add_missed(&text, coverage, summary, root);
    add_caveats(&text, caveats_list(coverage, summary));
    return buffer_bytes(&text);
}
