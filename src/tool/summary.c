#include "tool/summary.h"

#include "base/path.h"
#include "tool/terminal.h"

#include <inttypes.h>
#include <stdio.h>

static const char *const kind_keys[ITEM_KINDS] = {"lines", "functions", "branches"};

struct tally {
    uint64_t covered, total;
};

static void add_tallies(cJSON *object, const struct tally tallies[ITEM_KINDS])
{
    for (enum item_kind kind = 0; kind < ITEM_KINDS; kind++) {
        struct tally tally = tallies[kind];
        cJSON *entry = cJSON_AddObjectToObject(object, kind_keys[kind]);
        json_add_count(entry, "covered", tally.covered);
        json_add_count(entry, "total", tally.total);
        uint64_t hundredths = tally.total ? 10000 * tally.covered / tally.total : 0;
        cJSON_AddItemToObject(entry, "percent",
                              tally.total ? cJSON_CreateNumber((double)hundredths / 100)
                                          : cJSON_CreateNull());
    }
}

cJSON *summary_make(const struct coverage *coverage, const struct inventory *data)
{
    cJSON *summary = json_document();
    cJSON *files = cJSON_AddArrayToObject(summary, "files");
    struct tally totals[ITEM_KINDS] = {0};
    for (size_t i = 0; i < coverage->count; i++) {
        struct tally tallies[ITEM_KINDS];
        for (enum item_kind kind = 0; kind < ITEM_KINDS; kind++) {
            struct items items = coverage->sources[i].kinds[kind];
            tallies[kind] = (struct tally){items_covered(items), items.count};
            totals[kind].covered += tallies[kind].covered;
            totals[kind].total += tallies[kind].total;
        }
        cJSON *file = json_add_item(files);
        json_add_text(file, "path", coverage->sources[i].path);
        cJSON_AddBoolToObject(file, "changed", coverage->sources[i].changed);
        cJSON_AddBoolToObject(file, "missing", coverage->sources[i].missing);
        add_tallies(file, tallies);
    }
    add_tallies(cJSON_AddObjectToObject(summary, "total"), totals);
    struct runs runs = coverage_runs(coverage);
    json_add_count(summary, "runs", runs.all);
    json_add_count(summary, "abrupt_runs", runs.abrupt);
    json_add_count(summary, "live_runs", runs.live);
    json_add_count(summary, "corrected_counts", coverage->corrections);
    inventory_add_skipped(data, summary);
    return summary;
}

static struct tally tally_of(const cJSON *owner, enum item_kind kind)
{
    const cJSON *entry = cJSON_GetObjectItem(owner, kind_keys[kind]);
    return (struct tally){json_count_of(entry, "covered"), json_count_of(entry, "total")};
}

static struct tally total_of(const cJSON *summary, enum item_kind kind)
{
    return tally_of(cJSON_GetObjectItem(summary, "total"), kind);
}

uint64_t summary_covered_lines(const cJSON *summary)
{
    return total_of(summary, ITEM_LINE).covered;
}

double summary_line_percent(const cJSON *summary)
{
    struct tally lines = total_of(summary, ITEM_LINE);
    return lines.total ? 100.0 * (double)lines.covered / (double)lines.total : 0;
}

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
        all_here &= coverage_short_path(path) != path;
        folder = path_shared_folder(folder, path);
    }
    return all_here || !folder || !folder[0] || !folder[1] ? "" : folder;
}

static const char *shown_name(const cJSON *file, const char *folder)
{
    const char *path = json_text(file, "path");
    return *folder ? text_after(path, folder) : coverage_short_path(path);
}

static int fraction_width(const cJSON *summary, enum item_kind kind)
{
    uint64_t total = total_of(summary, kind).total;
    return (int)terminal_width(fraction((struct tally){total, total}));
}

static void print_row(const cJSON *summary, const char *name, const cJSON *owner)
{
    fputs(name, stdout);
    for (enum item_kind kind = 0; kind < ITEM_KINDS; kind++)
        printf("   %s %*s", percent(tally_of(owner, kind), 6), fraction_width(summary, kind),
               fraction(tally_of(owner, kind)));
    putchar('\n');
}

void summary_print_table(const cJSON *summary, size_t most_files, bool only_touched)
{
    const char *folder = shared_folder(summary);
    size_t width = terminal_width("Total");
    for (const cJSON *file = json_first(summary, "files"); file; file = file->next)
        if (terminal_width(shown_name(file, folder)) > width)
            width = terminal_width(shown_name(file, folder));
    if (*folder)
        printf("In %s\n", terminal_cell(folder, 0));
    puts(terminal_paint(COLOUR_BOLD,
                        text_format("%s%*s%*s%*s", terminal_cell("File", width),
                                    10 + fraction_width(summary, ITEM_LINE), "Lines",
                                    10 + fraction_width(summary, ITEM_FUNCTION), "Functions",
                                    10 + fraction_width(summary, ITEM_BRANCH), "Branches")));
    size_t shown = 0;
    size_t hidden = 0;
    for (const cJSON *file = json_first(summary, "files"); file; file = file->next) {
        if ((only_touched && !tally_of(file, ITEM_LINE).covered) || shown++ >= most_files)
            hidden++;
        else
            print_row(summary, terminal_cell(shown_name(file, folder), width), file);
    }
    if (hidden)
        printf("(and %s%s)\n", counted(hidden, "more file"),
               shown > most_files ? "" : ", in which nothing ran");
    print_row(summary, terminal_paint(COLOUR_BOLD, terminal_cell("Total", width)),
              cJSON_GetObjectItem(summary, "total"));
}

void summary_print_totals(const cJSON *summary)
{
    for (enum item_kind kind = 0; kind < ITEM_KINDS; kind++)
        printf("%s %s %s%s", kind_keys[kind], percent(total_of(summary, kind), 0),
               fraction(total_of(summary, kind)), kind + 1 < ITEM_KINDS ? ", " : "\n");
}

/* The first file for which the key is true, and how many more there are; or NULL. */
static const char *files_that_are(const cJSON *summary, const char *key)
{
    struct list paths = {0};
    for (const cJSON *file = json_first(summary, "files"); file; file = file->next)
        if (cJSON_IsTrue(cJSON_GetObjectItem(file, key)))
            list_add(&paths, terminal_cell(shown_name(file, ""), 0));
    if (paths.count < 2)
        return paths.count ? paths.items[0] : NULL;
    return text_format("%s and %s", paths.items[0], counted(paths.count - 1, "other"));
}

void summary_print_caveats(const cJSON *summary)
{
    uint64_t abrupt = json_count_of(summary, "abrupt_runs");
    uint64_t live = json_count_of(summary, "live_runs");
    uint64_t corrected = json_count_of(summary, "corrected_counts");
    int skipped = cJSON_GetArraySize(cJSON_GetObjectItem(summary, "skipped"));
    const char *runs = counted(json_count_of(summary, "runs"), "run");
    const char *changed = files_that_are(summary, "changed");
    const char *missing = files_that_are(summary, "missing");
    if (abrupt || live || corrected || skipped || changed || missing)
        putchar('\n');
    if (changed)
        printf("Changed since the build, so counts may be on the wrong lines: %s.\n", changed);
    if (missing)
        printf("Not found, so --path-map may be needed: %s.\n", missing);
    if (abrupt)
        printf("%" PRIu64 " of %s ended abruptly. Lines just after the point of death may be shown "
               "as run.\n",
               abrupt, runs);
    if (live)
        printf("%" PRIu64 " of %s %s still going. Lines just after the point reached may be shown "
               "as run.\n",
               live, runs, live == 1 ? "is" : "are");
    if (corrected)
        printf("%s came out negative, as after a fork or a race, and %s left out.\n",
               counted(corrected, "derived count"), corrected == 1 ? "was" : "were");
    if (skipped)
        printf("%s had to be skipped; the warnings say why.\n", counted((size_t)skipped, "file"));
}
