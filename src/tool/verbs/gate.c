#include "tool/verbs/gate.h"

#include "tool/model/filter.h"
#include "tool/output/summary.h"
#include "tool/system/terminal.h"
#include "tool/verbs/verbs.h"

/* Where there is nothing to cover, nothing is missed. */
static bool is_under(struct tally tally, double least)
{
    return tally.total && 100.0 * (double)tally.covered / (double)tally.total < least;
}

static bool misses_thresholds(const struct arguments *arguments, const cJSON *summary)
{
    static const struct {
        enum data_option option;
        enum item_kind kind;
        const char *noun;
    } totals[] = {{OPTION_FAIL_UNDER, ITEM_LINE, "line"},
                  {OPTION_FAIL_UNDER_BRANCHES, ITEM_BRANCH, "branch"},
                  {OPTION_FAIL_UNDER_FUNCTIONS, ITEM_FUNCTION, "function"}};
    bool misses = false;
    for (size_t i = 0; i < COUNT_OF(totals); i++) {
        double least = argument_number(arguments, totals[i].option, 0);
        if (is_under(summary_total(summary, totals[i].kind), least)) {
            warn("%s coverage is under %g%%", totals[i].noun, least);
            misses = true;
        }
    }
    double least = argument_number(arguments, OPTION_FAIL_UNDER_FILE, 0);
    for (const cJSON *file = json_first(summary, "files"); file; file = file->next) {
        if (is_under(summary_tally(file, ITEM_LINE), least)) {
            warn("line coverage of %s is under %g%%",
                 terminal_cell(short_path(json_text(file, "path")), 0), least);
            misses = true;
        }
    }
    return misses;
}

int gate_judge(const struct arguments *arguments, const cJSON *summary,
               const struct inventory *data)
{
    struct list unreported = {0};
    for (const cJSON *path = json_first(cJSON_GetObjectItem(summary, "diff"), "unreported"); path;
         path = path->next)
        list_add(&unreported, terminal_cell(short_path(path->valuestring), 0));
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
