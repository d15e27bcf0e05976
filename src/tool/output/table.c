#include "tool/output/table.h"

#include "base/path.h"
#include "tool/model/demangle.h"
#include "tool/model/functions.h"
#include "tool/model/summary.h"
#include "tool/output/json.h"
#include "tool/system/terminal.h"

#include <inttypes.h>

const char *const measure_titles[MEASURE_COUNT] = {"Lines", "Functions", "Branches", "MC/DC",
                                                   "Regions"};

static const char *fraction(struct tally tally)
{
    return text_format("%" PRIu64 "/%" PRIu64, tally.covered, tally.total);
}

static unsigned tenths_of(struct tally tally)
{
    return (unsigned)(1000 * tally.covered / tally.total);
}

const char *table_percent(struct tally tally)
{
    return tally.total ? text_format("%u.%u%%", tenths_of(tally) / 10, tenths_of(tally) % 10) : "-";
}

static const char *percent(struct tally tally, int width)
{
    const char *cell = text_format("%*s", width, table_percent(tally));
    if (!tally.total)
        return cell;
    if (tenths_of(tally) >= 800)
        return terminal_paint(COLOUR_GREEN, cell);
    return terminal_paint(tenths_of(tally) >= 500 ? COLOUR_YELLOW : COLOUR_RED, cell);
}

/* The folder that the names are shown from: "" for the current one, else one that they share. */
static const char *shared_folder(const struct summary *summary)
{
    const char *folder = NULL;
    bool all_here = true;
    for (size_t i = 0; i < summary->count; i++) {
        const char *path = summary->files[i].path;
        all_here &= short_path(path) != path || !text_matches_any(path, "/* ?:/*");
        folder = path_shared_folder(folder, path);
    }
    return all_here || !folder || !folder[0] || !folder[1] ? "" : folder;
}

static const char *shown_name(const struct file_summary *file, const char *folder)
{
    return *folder ? text_after(file->path, folder) : short_path(file->path);
}

static int fraction_width(const struct summary *summary, enum measure measure)
{
    uint64_t total = summary->total.tallies[measure].total;
    return (int)terminal_width(fraction((struct tally){total, total}));
}

struct list table_ranges(struct line_ranges ranges)
{
    struct list texts = {0};
    for (const struct line_range *range = ranges.items; range < ranges.items + ranges.count;
         range++)
        list_add(
            &texts,
            text_format("%" PRIu32 "%s%s", range->first,
                        range->last == range->first ? "" : text_format("-%" PRIu32, range->last),
                        range->is_uncertain ? "?" : ""));
    return texts;
}

static void print_row(FILE *out, const struct summary *summary, const char *name,
                      const struct file_summary *file)
{
    fputs(name, out);
    for (enum measure measure = 0; measure < MEASURE_COUNT;
         measure = summary_next(summary, measure))
        fprintf(out, "   %s %*s", percent(file->tallies[measure], 6),
                fraction_width(summary, measure), fraction(file->tallies[measure]));
    if (file->missed.count)
        fprintf(out, "   %s", list_join(table_ranges(file->missed), ", "));
    fputc('\n', out);
}

void table_print(FILE *out, const struct summary *summary, size_t most_files, bool only_touched)
{
    const char *folder = shared_folder(summary);
    size_t width = terminal_width("Total");
    for (size_t i = 0; i < summary->count; i++)
        if (terminal_width(shown_name(&summary->files[i], folder)) > width)
            width = terminal_width(shown_name(&summary->files[i], folder));
    if (*folder)
        fprintf(out, "In %s\n", terminal_cell(folder, 0));
    const char *heading = terminal_cell("File", width);
    for (enum measure measure = 0; measure < MEASURE_COUNT;
         measure = summary_next(summary, measure))
        heading = text_format("%s%*s", heading, 10 + fraction_width(summary, measure),
                              measure_titles[measure]);
    if (summary->lists_missed)
        heading = text_format("%s   Missing", heading);
    fprintf(out, "%s\n", terminal_paint(COLOUR_BOLD, heading));

    size_t shown = 0;
    size_t hidden = 0;
    for (const struct file_summary *file = summary->files; file < summary->files + summary->count;
         file++) {
        if ((only_touched && !file->tallies[MEASURE_LINES].covered) || shown++ >= most_files)
            hidden++;
        else
            print_row(out, summary, terminal_cell(shown_name(file, folder), width), file);
    }
    if (hidden)
        fprintf(out, "(and %s%s)\n", counted(hidden, "more file"),
                shown > most_files ? "" : ", in which nothing ran");
    print_row(out, summary, terminal_paint(COLOUR_BOLD, terminal_cell("Total", width)),
              &summary->total);
}

static const char *calls_cell(uint64_t calls)
{
    return terminal_paint(calls ? COLOUR_GREEN : COLOUR_RED, text_format("%12" PRIu64, calls));
}

void table_print_functions(FILE *out, const struct coverage *coverage,
                           const struct summary *summary)
{
    const char *folder = shared_folder(summary);
    fprintf(out, "\n%s\n", terminal_paint(COLOUR_BOLD, "       Calls  Function"));
    for (size_t i = 0; i < summary->count; i++) {
        const char *name = terminal_cell(shown_name(&summary->files[i], folder), 0);
        struct functions functions = coverage->sources[i]->functions;
        for (const struct function *function = functions.items;
             function < functions.items + functions.count; function++) {
            fprintf(out, "%s  %s at %s:%" PRIu32 "\n", calls_cell(function->count),
                    terminal_cell(function_title(function), 0), name, function->line);
            for (size_t at = 0; at < function->instance_count; at++)
                fprintf(out, "%s    %s\n", calls_cell(function->instances[at].count),
                        terminal_cell(demangle(function->instances[at].name), 0));
        }
    }
}

void table_print_totals(FILE *out, const struct summary *summary)
{
    for (enum measure measure = 0; measure < MEASURE_COUNT;
         measure = summary_next(summary, measure)) {
        struct tally tally = summary->total.tallies[measure];
        fprintf(out, "%s %s %s%s", measure_keys[measure], percent(tally, 0), fraction(tally),
                summary_next(summary, measure) < MEASURE_COUNT ? ", " : "\n");
    }
}
