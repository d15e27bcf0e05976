#include "tool/verbs.h"

#include "base/file.h"
#include "tool/collect.h"
#include "tool/journals.h"
#include "tool/lcov.h"
#include "tool/listing.h"
#include "tool/output.h"
#include "tool/summary.h"

#include <stdio.h>

static struct inventory take_snapshot(const struct arguments *arguments)
{
    const char *folder = argument(arguments, OPTION_SINCE);
    if (!folder)
        return (struct inventory){.arguments = arguments};
    if (!output_is_folder_of_kind(folder, "snapshot"))
        fail("%s is not a snapshot; make one with 'profcc-data snapshot -o DIR'", folder);
    struct list paths = {0};
    list_add(&paths, folder);
    return inventory_take(arguments, paths);
}

static struct coverage collect(struct inventory *data)
{
    struct inventory snapshot = take_snapshot(data->arguments);
    struct coverage coverage = {.arguments = data->arguments};
    inventory_require_data(data);
    journals_recover(data, false);
    collect_llvm(&coverage, data, &snapshot);
    collect_gcov(&coverage, data, &snapshot);
    if (snapshot.skipped.count)
        fail("the snapshot is damaged; take a new one");
    if (!coverage.count && coverage.left_out)
        fail("no source is left to report on; loosen --include or --exclude");
    if (!coverage.count)
        fail("nothing to report: %s", data->skipped.count
                                          ? "no profile could be used; the warnings say why"
                                          : "the profiles cover no source line");
    return coverage;
}

static void write_lcov(const struct coverage *coverage, const char *path)
{
    struct buffer text = {0};
    for (size_t i = 0; i < coverage->count; i++)
        lcov_write_source(&text, &coverage->sources[i]);
    output_publish(path, buffer_bytes(&text));
}

static void print(const struct coverage *coverage, const cJSON *summary)
{
    const struct arguments *arguments = coverage->arguments;
    struct list shown = arguments->values[OPTION_SHOW];
    if (argument(arguments, OPTION_JSON)) {
        json_print(summary);
        return;
    }
    for (size_t i = 0; i < shown.count; i++)
        listing_print(coverage, shown.items[i]);
    if (!shown.count)
        summary_print_table(summary, SIZE_MAX, argument(arguments, OPTION_SINCE) != NULL);
    summary_print_caveats(summary);
}

int verb_report(const struct arguments *arguments)
{
    double least = argument_number(arguments, OPTION_FAIL_UNDER, 0, 100, 0);
    if (argument(arguments, OPTION_JSON) && argument(arguments, OPTION_SHOW))
        fail("--show prints text; for each line's count in a form for programs, use --lcov");
    struct inventory data = inventory_take_data(arguments);
    struct coverage coverage = collect(&data);
    if (argument(arguments, OPTION_LCOV))
        write_lcov(&coverage, argument(arguments, OPTION_LCOV));
    if (argument(arguments, OPTION_HTML))
        listing_write_pages(&coverage, argument(arguments, OPTION_HTML));
    output_remove_scratch();

    const cJSON *summary = summary_make(&coverage, &data);
    if (!list_contains(arguments->values[OPTION_LCOV], "-"))
        print(&coverage, summary);
    if (summary_line_percent(summary) >= least)
        return 0;
    fflush(stdout);
    warn("line coverage is under %g%%", least);
    return STATUS_NO;
}
