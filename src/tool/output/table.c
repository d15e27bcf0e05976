#include "tool/output/table.h"

#include "base/path.h"
#include "tool/output/summary.h"
#include "tool/system/terminal.h"

#include <inttypes.h>

static const char *const titles[ITEM_KINDS] = {"Lines", "Functions", "Branches", "MC/DC"};

static const char *fraction(struct tally tally)
{
    return text_format("%" PRIu64 "/%" PRIu64, tally.covered, tally.total);
}

static const char *percent(struct tally tally, int width)
{
    if (!tally.total)
        return text_format("%*s", width, "-");
    unsigned tenths = (unsigned)(1000 * tally.covered / tally.total);
    enum colour colour = tenths >= 800 ? COLOUR_GREEN : tenths >= 500 ? COLOUR_YELLOW : COLOUR_RED;
    return terminal_paint(
        colour, text_format("%*s", width, text_format("%u.%u%%", tenths / 10, tenths % 10)));
}

/* The folder that the names are shown from: "" for the current one, else one that they share. */
static const char *shared_folder(const cJSON *summary)
{
    const char *folder = NULL;
    bool all_here = true;
    for (const cJSON *file = json_first(summary, "files"); file; file = file->next) {
        const char *path = json_text(file, "path");
        all_here &= short_path(path) != path || !text_matches_any(path, "/* ?:/*");
        folder = path_shared_folder(folder, path);
    }
    return all_here || !folder || !folder[0] || !folder[1] ? "" : folder;
}

static const char *shown_name(const cJSON *file, const char *folder)
{
    const char *path = json_text(file, "path");
    return *folder ? text_after(path, folder) : short_path(path);
}

static int fraction_width(const cJSON *summary, enum item_kind kind)
{
    uint64_t total = summary_total(summary, kind).total;
    return (int)terminal_width(fraction((struct tally){total, total}));
}

static void print_row(FILE *out, const cJSON *summary, const char *name, const cJSON *owner)
{
    fputs(name, out);
    for (enum item_kind kind = 0; kind < summary_kinds(summary); kind++)
        fprintf(out, "   %s %*s", percent(summary_tally(owner, kind), 6),
                fraction_width(summary, kind), fraction(summary_tally(owner, kind)));
    for (const cJSON *first = json_first(owner, "missed_lines"), *range = first; range;
         range = range->next) {
        fprintf(out, "%s%d", range == first ? "   " : ", ", range->child->valueint);
        if (range->child->next->valueint != range->child->valueint)
            fprintf(out, "-%d", range->child->next->valueint);
    }
    fputc('\n', out);
}

void table_print(FILE *out, const cJSON *summary, size_t most_files, bool only_touched)
{
    const char *folder = shared_folder(summary);
    size_t width = terminal_width("Total");
    for (const cJSON *file = json_first(summary, "files"); file; file = file->next)
        if (terminal_width(shown_name(file, folder)) > width)
            width = terminal_width(shown_name(file, folder));
    if (*folder)
        fprintf(out, "In %s\n", terminal_cell(folder, 0));
    const char *heading = terminal_cell("File", width);
    for (enum item_kind kind = 0; kind < summary_kinds(summary); kind++)
        heading = text_format("%s%*s", heading, 10 + fraction_width(summary, kind), titles[kind]);
    if (cJSON_HasObjectItem(json_first(summary, "files"), "missed_lines"))
        heading = text_format("%s   Missing", heading);
    fprintf(out, "%s\n", terminal_paint(COLOUR_BOLD, heading));
    size_t shown = 0;
    size_t hidden = 0;
    for (const cJSON *file = json_first(summary, "files"); file; file = file->next) {
        if ((only_touched && !summary_tally(file, ITEM_LINE).covered) || shown++ >= most_files)
            hidden++;
        else
            print_row(out, summary, terminal_cell(shown_name(file, folder), width), file);
    }
    if (hidden)
        fprintf(out, "(and %s%s)\n", counted(hidden, "more file"),
                shown > most_files ? "" : ", in which nothing ran");
    print_row(out, summary, terminal_paint(COLOUR_BOLD, terminal_cell("Total", width)),
              cJSON_GetObjectItem(summary, "total"));
}

void table_print_functions(FILE *out, const cJSON *summary)
{
    const char *folder = shared_folder(summary);
    fprintf(out, "\n%s\n", terminal_paint(COLOUR_BOLD, "       Calls  Function"));
    for (const cJSON *file = json_first(summary, "files"); file; file = file->next) {
        const char *name = terminal_cell(shown_name(file, folder), 0);
        for (const cJSON *function = json_first(file, "function_list"); function;
             function = function->next) {
            uint64_t calls = json_count_of(function, "calls");
            fprintf(
                out, "%s  %s at %s:%" PRIu64 "\n",
                terminal_paint(calls ? COLOUR_GREEN : COLOUR_RED, text_format("%12" PRIu64, calls)),
                terminal_cell(json_text(function, "name"), 0), name,
                json_count_of(function, "line"));
        }
    }
}

void table_print_totals(FILE *out, const cJSON *summary)
{
    for (enum item_kind kind = 0; kind < summary_kinds(summary); kind++)
        fprintf(out, "%s %s %s%s", summary_keys[kind], percent(summary_total(summary, kind), 0),
                fraction(summary_total(summary, kind)),
                kind + 1 < summary_kinds(summary) ? ", " : "\n");
}
