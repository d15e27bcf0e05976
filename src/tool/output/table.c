#include "tool/output/table.h"

#include "base/path.h"
#include "tool/output/summary.h"
#include "tool/system/terminal.h"

#include <inttypes.h>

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
        all_here &= short_path(path) != path;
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
    for (enum item_kind kind = 0; kind < ITEM_KINDS; kind++)
        fprintf(out, "   %s %*s", percent(summary_tally(owner, kind), 6),
                fraction_width(summary, kind), fraction(summary_tally(owner, kind)));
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
    fprintf(out, "%s\n",
            terminal_paint(COLOUR_BOLD,
                           text_format("%s%*s%*s%*s", terminal_cell("File", width),
                                       10 + fraction_width(summary, ITEM_LINE), "Lines",
                                       10 + fraction_width(summary, ITEM_FUNCTION), "Functions",
                                       10 + fraction_width(summary, ITEM_BRANCH), "Branches")));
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

void table_print_totals(FILE *out, const cJSON *summary)
{
    for (enum item_kind kind = 0; kind < ITEM_KINDS; kind++)
        fprintf(out, "%s %s %s%s", summary_keys[kind], percent(summary_total(summary, kind), 0),
                fraction(summary_total(summary, kind)), kind + 1 < ITEM_KINDS ? ", " : "\n");
}

static const char *first_and_others(struct list names)
{
    if (names.count < 2)
        return names.count ? names.items[0] : NULL;
    return text_format("%s and %s", names.items[0], counted(names.count - 1, "other"));
}

/* The first file for which the key is true, and how many more there are; or NULL. */
static const char *files_that_are(const cJSON *summary, const char *key)
{
    struct list paths = {0};
    for (const cJSON *file = json_first(summary, "files"); file; file = file->next)
        if (cJSON_IsTrue(cJSON_GetObjectItem(file, key)))
            list_add(&paths, terminal_cell(shown_name(file, ""), 0));
    return first_and_others(paths);
}

static const char *raced_modules(const cJSON *summary)
{
    struct list paths = {0};
    for (const cJSON *module = json_first(summary, "raced_modules"); module; module = module->next)
        list_add(&paths, terminal_cell(short_path(module->valuestring), 0));
    return first_and_others(paths);
}

void table_print_caveats(FILE *out, const cJSON *summary)
{
    uint64_t abrupt = json_count_of(summary, "abrupt_runs");
    uint64_t live = json_count_of(summary, "live_runs");
    uint64_t corrected = json_count_of(summary, "corrected_counts");
    int skipped = cJSON_GetArraySize(cJSON_GetObjectItem(summary, "skipped"));
    const char *runs = counted(json_count_of(summary, "runs"), "run");
    const char *changed = files_that_are(summary, "changed");
    const char *missing = files_that_are(summary, "missing");
    const char *raced = raced_modules(summary);
    if (raced || abrupt || live || corrected || skipped || changed || missing)
        fputc('\n', out);
    if (changed)
        fprintf(out, "Changed since the build, so counts may be on the wrong lines: %s.\n",
                changed);
    if (missing)
        fprintf(out, "Not found, so --path-map may be needed: %s.\n", missing);
    if (abrupt)
        fprintf(out,
                "%" PRIu64
                " of %s ended abruptly. Lines just after the point of death may be shown "
                "as run.\n",
                abrupt, runs);
    if (live)
        fprintf(out,
                "%" PRIu64 " of %s %s still going. Lines just after the point reached may be shown "
                "as run.\n",
                live, runs, live == 1 ? "is" : "are");
    if (raced)
        fprintf(out,
                "Threads or processes may have raced on the counters of %s, so counts may be "
                "wrong. Compile all of it with -fprofile-update=atomic.\n",
                raced);
    if (corrected)
        fprintf(out, "%s came out negative, as after a fork or a race, and %s left out.\n",
                counted(corrected, "derived count"), corrected == 1 ? "was" : "were");
    if (skipped)
        fprintf(out, "%s had to be skipped; the warnings say why.\n",
                counted((size_t)skipped, "file"));
}
