#include "base/file.h"
#include "base/path.h"
#include "tool/cli/change.h"
#include "tool/cli/data.h"
#include "tool/cli/gate.h"
#include "tool/cli/verbs.h"
#include "tool/collect/collect.h"
#include "tool/model/changes.h"
#include "tool/model/finish.h"
#include "tool/model/summary.h"
#include "tool/output/caveats.h"
#include "tool/output/cobertura.h"
#include "tool/output/deaths.h"
#include "tool/output/html.h"
#include "tool/output/json.h"
#include "tool/output/lcov.h"
#include "tool/output/listing.h"
#include "tool/output/sonar.h"
#include "tool/output/table.h"
#include "tool/store/saved.h"
#include "tool/system/writing.h"

#include <errno.h>
#include <string.h>

static const char *folder_named(const char *path)
{
    return path_tidy(path_with_slashes(file_real_path(path_absolute(path))));
}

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
        .root = root ? folder_named(root) : NULL};
}

/* A changed line in code that never ran is a missed one, so a diff takes in all that was built. */
static struct coverage make_coverage(const struct arguments *arguments, struct inventory *data,
                                     bool has_diff)
{
    const char *since = argument(arguments, OPTION_SINCE);
    struct inventory snapshot = read_snapshot(data->options, since);
    struct selection selection = select_by(arguments, data);
    struct text_cache texts = {0};
    struct report_data report = {data,
                                 &snapshot,
                                 {0},
                                 {.selection = selection},
                                 {.selection = selection},
                                 has_diff || !argument(arguments, OPTION_ONLY_RUN),
                                 &texts};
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

static void add_run(void *sets, const char *name, struct coverage *run)
{
    run_sets_add(sets, name, run);
}

/* The index comes last, so that it never leads to a page that is not there. */
static void write_pages(const char *folder, const struct coverage *coverage,
                        const struct summary *summary, struct inventory *named)
{
    struct run_sets runs = {.coverage = coverage, .capacity = named->run_labels.count};
    collect_named_runs(named, coverage->selection, add_run, &runs);
    if (!folder_make(folder, false))
        fail("cannot make %s: %s", folder, strerror(errno));
    const char *pages = path_join(folder, HTML_PAGES);
    struct bytes index = html_write(coverage, summary, &runs, saved_start(pages, "report"));
    saved_publish(pages);
    write_result(path_join(folder, "index.html"), index);
}

/* Returns whether one of them went to standard output. */
static bool write_files(const struct arguments *arguments, const struct coverage *coverage)
{
    const char *root = coverage->selection.root ? coverage->selection.root : folder_named(".");
    const char *paths[] = {argument(arguments, OPTION_LCOV), argument(arguments, OPTION_COBERTURA),
                           argument(arguments, OPTION_SONAR)};
    bool has_printed = false;
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        if (!paths[i])
            continue;
        write_result(paths[i], i == 0   ? lcov_write(coverage)
                               : i == 1 ? cobertura_write(coverage, root)
                                        : sonar_write(coverage, root));
        has_printed |= text_equal(paths[i], "-");
    }
    return has_printed;
}

static void print(const struct arguments *arguments, const struct coverage *coverage,
                  const struct summary *summary, const struct inventory *data)
{
    struct list shown = arguments->values[OPTION_SHOW];
    if (argument(arguments, OPTION_JSON)) {
        cJSON *report = json_report(coverage, summary, argument(arguments, OPTION_FUNCTIONS));
        data_add_skipped(data, report);
        json_print(report);
        return;
    }
    for (size_t i = 0; i < shown.count; i++)
        listing_print(stdout, coverage, shown.items[i]);
    if (!coverage->count)
        puts(coverage->unreported.count + coverage->opaque.count + coverage->changed.count
                 ? "The data has none of the changed lines."
                 : "The diff changes no line of code.");
    else if (!shown.count)
        table_print(stdout, summary, SIZE_MAX,
                    argument(arguments, OPTION_SINCE) && !coverage->has_diff);
    if (coverage->count && argument(arguments, OPTION_FUNCTIONS))
        table_print_functions(stdout, coverage, summary);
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
    struct diff diff = {0};
    struct diff_base base = change_read(arguments, &diff);
    struct inventory data = data_find(arguments, false);
    struct coverage coverage = make_coverage(arguments, &data, has_diff);
    gate_prepare(arguments, &coverage);
    if (has_diff)
        changes_apply(&coverage, &diff, base.folder ? base : diff_base_guess(&coverage, &diff));

    struct summary summary = summary_make(
        &coverage, has_diff || argument(arguments, OPTION_MISSING), data.skipped.count);
    bool has_printed = write_files(arguments, &coverage);
    if (argument(arguments, OPTION_HTML))
        write_pages(argument(arguments, OPTION_HTML), &coverage, &summary, &data);
    scratch_remove();
    if (!has_printed)
        print(arguments, &coverage, &summary, &data);
    fflush(stdout);
    return gate_judge(arguments, &coverage, &data);
}
