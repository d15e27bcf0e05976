#include "base/file.h"
#include "base/path.h"
#include "tool/cli/change.h"
#include "tool/cli/data.h"
#include "tool/cli/forms.h"
#include "tool/cli/gate.h"
#include "tool/cli/verbs.h"
#include "tool/collect/collect.h"
#include "tool/model/changes.h"
#include "tool/model/finish.h"
#include "tool/model/summary.h"
#include "tool/output/caveats.h"
#include "tool/output/conditions.h"
#include "tool/output/deaths.h"
#include "tool/output/json.h"
#include "tool/output/listing.h"
#include "tool/output/table.h"
#include "tool/store/saved.h"
#include "tool/system/writing.h"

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

static struct selection select_by(const struct arguments *arguments, const struct inventory *data)
{
    const char *root = argument(arguments, OPTION_ROOT);
    return (struct selection){
        .filter = {arguments->values[OPTION_INCLUDE], arguments->values[OPTION_EXCLUDE]},
        .path_map = data->options->path_map,
        .ignores_markers = argument(arguments, OPTION_NO_MARKERS),
        .excludes_throws = argument(arguments, OPTION_EXCLUDE_THROWS),
        .wants_terms = argument(arguments, OPTION_CONDITIONS) || argument(arguments, OPTION_HTML),
        .exclusions = exclusions_make(arguments->values[OPTION_EXCLUDE_LINES],
                                      arguments->values[OPTION_EXCLUDE_BRANCHES],
                                      arguments->values[OPTION_EXCLUDE_FUNCTION]),
        .root = root ? path_resolved(root) : NULL};
}

/* A changed line in code that never ran is a missed one, so a diff takes in all that was built. */
static struct coverage make_coverage(const struct arguments *arguments, struct inventory *data,
                                     bool has_diff)
{
    const char *since = argument(arguments, OPTION_SINCE);
    struct inventory snapshot = read_snapshot(data->options, since);
    struct selection selection = select_by(arguments, data);
    struct text_cache texts = {.keeps_text = selection.wants_terms};
    struct report_data report = {.data = data,
                                 .snapshot = &snapshot,
                                 .coverage.selection = selection,
                                 .idle.selection = selection,
                                 .wants_idle = has_diff || !argument(arguments, OPTION_ONLY_RUN),
                                 .texts = &texts};
    if (!argument(arguments, OPTION_ALL))
        inventory_require_data(data);
    collect(&report);
    if (!report.coverage.count && !report.coverage.left_out && inventory_missing_count(data) &&
        !argument(arguments, OPTION_ALL))
        fail("nothing to report: no profile could be used; the warnings say why");
    coverage_finish(&report.coverage, &report.idle, report.wants_idle, &texts);
    text_cache_free(&texts);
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
                  const struct summary *summary, const struct inventory *data)
{
    struct list shown = arguments->values[OPTION_SHOW];
    if (argument(arguments, OPTION_JSON)) {
        cJSON *report = json_report(coverage, summary, argument(arguments, OPTION_FUNCTIONS),
                                    argument(arguments, OPTION_CONDITIONS));
        data_add_skipped(data, report);
        json_print(report);
        return;
    }
    for (size_t i = 0; i < shown.count; i++)
        listing_print(stdout, coverage, shown.items[i]);
    if (!coverage->count)
        puts(coverage->unreported.count + coverage->opaque.count + coverage->changed.count +
                     coverage->build_tools.count
                 ? "The data has none of the changed lines."
                 : "The diff changes no line of code.");
    else if (!shown.count)
        table_print(stdout, summary, SIZE_MAX,
                    argument(arguments, OPTION_SINCE) && !coverage->has_diff);
    if (coverage->count && argument(arguments, OPTION_FUNCTIONS))
        table_print_functions(stdout, coverage, summary);
    if (coverage->count && argument(arguments, OPTION_CONDITIONS))
        conditions_print(stdout, coverage);
    deaths_print(stdout, coverage);
    caveats_print(stdout, coverage, summary);
}

int verb_report(const struct arguments *arguments)
{
    const char *root = argument(arguments, OPTION_ROOT);
    bool has_diff = change_is_given(arguments);
    if (argument(arguments, OPTION_JSON) && argument(arguments, OPTION_SHOW))
        fail("--show prints text; for each line's count in a form for programs, use --lcov");
    if (argument(arguments, OPTION_ALL) && argument(arguments, OPTION_ONLY_RUN))
        fail("give --all or --only-run, not both");
    if (root && file_status(root).kind != FILE_FOLDER)
        fail("--root needs a folder, and %s is none", root);
    bool has_printed = forms_take_output(arguments);
    struct diff diff = {0};
    struct diff_base base = change_read(arguments, &diff);
    struct inventory data = data_find(arguments, false);
    struct coverage coverage = make_coverage(arguments, &data, has_diff);
    gate_prepare(arguments, &coverage);
    if (has_diff)
        changes_apply(&coverage, &diff, base.folder ? base : diff_base_guess(&coverage, &diff));

    struct summary summary = summary_make(
        &coverage, has_diff || argument(arguments, OPTION_MISSING), data.skipped.count);
    forms_write(arguments, &coverage, &summary, &data);
    scratch_remove();
    if (!has_printed)
        print(arguments, &coverage, &summary, &data);
    fflush(stdout);
    return gate_judge(arguments, &coverage, &data);
}
