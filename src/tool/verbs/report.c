#include "tool/verbs/verbs.h"

#include "base/file.h"
#include "base/path.h"
#include "tool/data/records.h"
#include "tool/data/saved.h"
#include "tool/model/finish.h"
#include "tool/output/caveats.h"
#include "tool/output/deaths.h"
#include "tool/output/html.h"
#include "tool/output/lcov.h"
#include "tool/output/listing.h"
#include "tool/output/summary.h"
#include "tool/output/table.h"
#include "tool/system/terminal.h"
#include "tool/system/writing.h"
#include "tool/verbs/data.h"

#include <stdio.h>

static struct inventory read_snapshot(const struct data_options *options, const char *folder)
{
    if (!folder)
        return (struct inventory){.options = options};
    if (!saved_is_of_kind(folder, "snapshot"))
        fail("%s is not a snapshot; make one with 'profcc-data snapshot -o DIR'", folder);
    struct list paths = {0};
    list_add(&paths, folder);
    return inventory_take(options, paths);
}

static struct coverage collect(const struct arguments *arguments, struct inventory *data)
{
    const char *since = argument(arguments, OPTION_SINCE);
    struct inventory snapshot = read_snapshot(data->options, since);
    struct selection selection = {
        {arguments->values[OPTION_INCLUDE], arguments->values[OPTION_EXCLUDE]},
        data->options->path_map,
        argument(arguments, OPTION_NO_MARKERS),
        argument(arguments, OPTION_EXCLUDE_THROWS)};
    struct report_data report = {data,
                                 &snapshot,
                                 {0},
                                 {.selection = selection},
                                 {.selection = selection},
                                 argument(arguments, OPTION_ALL)};
    if (!report.wants_idle)
        inventory_require_data(data);
    data_recover(data, false);
    records_read(&report.deaths, data, 1);
    records_read(&report.deaths, &snapshot, -1);
    for (size_t i = 0; i < DATA_FORMAT_COUNT; i++)
        data_formats[i]->collect(&report);
    coverage_finish(&report.coverage, &report.idle, report.wants_idle);
    path_map_report_unused(&selection.path_map);

    struct coverage coverage = report.coverage;
    coverage.cut_by_snapshot =
        since && file_status(path_join(since, SNAPSHOT_LIVE_NAME)).kind == FILE_REGULAR;
    if (!coverage.count)
        inventory_require_data(data);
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

static void print(const struct arguments *arguments, const struct coverage *coverage,
                  const cJSON *summary)
{
    struct list shown = arguments->values[OPTION_SHOW];
    if (argument(arguments, OPTION_JSON)) {
        json_print(summary);
        return;
    }
    for (size_t i = 0; i < shown.count; i++)
        listing_print(stdout, coverage, shown.items[i]);
    if (!shown.count)
        table_print(stdout, summary, SIZE_MAX, argument(arguments, OPTION_SINCE) != NULL);
    deaths_print(stdout, coverage);
    caveats_print(stdout, summary);
}

int verb_report(const struct arguments *arguments)
{
    double least = argument_number(arguments, OPTION_FAIL_UNDER, 0, 100, 0);
    if (argument(arguments, OPTION_JSON) && argument(arguments, OPTION_SHOW))
        fail("--show prints text; for each line's count in a form for programs, use --lcov");
    struct inventory data = data_find(arguments, false);
    struct coverage coverage = collect(arguments, &data);
    if (argument(arguments, OPTION_LCOV))
        write_result(argument(arguments, OPTION_LCOV), lcov_write(&coverage));
    if (argument(arguments, OPTION_HTML))
        html_write(&coverage, argument(arguments, OPTION_HTML));
    scratch_remove();

    cJSON *summary = summary_make(&coverage);
    inventory_add_skipped(&data, summary);
    if (!list_contains(arguments->values[OPTION_LCOV], "-"))
        print(arguments, &coverage, summary);
    fflush(stdout);
    size_t missing = inventory_missing_count(&data);
    if (data.skipped.count && argument(arguments, OPTION_STRICT))
        fail("--strict allows no skipped file, and there %s %zu",
             data.skipped.count == 1 ? "is" : "are", data.skipped.count);
    if (summary_line_percent(summary) < least)
        warn("line coverage is under %g%%", least);
    else if (missing && argument(arguments, OPTION_FAIL_UNDER) &&
             !argument(arguments, OPTION_ALLOW_SKIPPED))
        warn("the threshold cannot be met while the data of %s is missing; --allow-skipped lets it "
             "pass",
             counted(missing, "file"));
    else
        return 0;
    return STATUS_NO;
}
