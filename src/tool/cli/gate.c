#include "tool/cli/gate.h"

#include "tool/cli/verbs.h"
#include "tool/model/filter.h"
#include "tool/model/summary.h"
#include "tool/output/caveats.h"
#include "tool/system/terminal.h"

/* Where there is nothing to cover, nothing is missed. */
static bool is_under(struct tally tally, double least)
{
    return tally.total && 100.0 * (double)tally.covered / (double)tally.total < least;
}

static bool misses_thresholds(const struct arguments *arguments, const struct summary *summary)
{
    static const struct {
        enum data_option option;
        enum measure measure;
        const char *noun;
    } totals[] = {{OPTION_FAIL_UNDER, MEASURE_LINES, "line"},
                  {OPTION_FAIL_UNDER_BRANCHES, MEASURE_BRANCHES, "branch"},
                  {OPTION_FAIL_UNDER_FUNCTIONS, MEASURE_FUNCTIONS, "function"}};
    bool misses = false;
    for (size_t i = 0; i < COUNT_OF(totals); i++) {
        double least = argument_number(arguments, totals[i].option, 0);
        if (is_under(summary->total.tallies[totals[i].measure], least)) {
            warn("%s coverage is under %g%%", totals[i].noun, least);
            misses = true;
        }
    }
    double least = argument_number(arguments, OPTION_FAIL_UNDER_FILE, 0);
    for (const struct file_summary *file = summary->files; file < summary->files + summary->count;
         file++) {
        if (is_under(file->tallies[MEASURE_LINES], least)) {
            warn("line coverage of %s is under %g%%", terminal_cell(short_path(file->path), 0),
                 least);
            misses = true;
        }
    }
    return misses;
}

int gate_judge(const struct arguments *arguments, const struct coverage *coverage,
               const struct summary *summary, const struct inventory *data)
{
    struct list unreported = caveats_paths(coverage, coverage->unreported);
    size_t missing = inventory_missing_count(data);
    if (data->skipped.count && argument(arguments, OPTION_STRICT))
        fail("--strict allows no skipped file, and there %s %zu",
             data->skipped.count == 1 ? "is" : "are", data->skipped.count);
    bool misses = misses_thresholds(arguments, summary);
    bool needs_all = arguments_repeat(arguments, "--fail-under*").count &&
                     !argument(arguments, OPTION_ALLOW_SKIPPED);
    if (needs_all && missing && !misses)
        warn("the threshold cannot be met while the data of %s is missing; --allow-skipped lets it "
             "pass",
             counted(missing, "file"));
    if (needs_all && unreported.count)
        warn("the threshold cannot be met while no data has %s, which the diff changes; build and "
             "run it, or --exclude it",
             first_and_others(unreported));
    return misses || (needs_all && (missing || unreported.count)) ? STATUS_NO : 0;
}
