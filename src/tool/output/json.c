#include "tool/output/json.h"

#include "base/arena.h"
#include "tool/model/conditions.h"
#include "tool/model/demangle.h"
#include "tool/model/functions.h"
#include "tool/output/deaths.h"

const char *const measure_keys[MEASURE_COUNT] = {"lines", "functions", "branches", "mcdc",
                                                 "regions"};

static void add_tallies(cJSON *object, const struct summary *summary,
                        const struct file_summary *file)
{
    for (enum measure measure = 0; measure < MEASURE_COUNT;
         measure = summary_next(summary, measure)) {
        struct tally tally = file->tallies[measure];
        cJSON *entry = cJSON_AddObjectToObject(object, measure_keys[measure]);
        json_add_count(entry, "covered", tally.covered);
        json_add_count(entry, "total", tally.total);
        uint64_t hundredths = tally.total ? 10000 * tally.covered / tally.total : 0;
        cJSON_AddItemToObject(entry, "percent",
                              tally.total ? cJSON_CreateNumber((double)hundredths / 100)
                                          : cJSON_CreateNull());
    }
}

static void add_ranges(cJSON *object, const char *key, struct line_ranges lines)
{
    cJSON *ranges = cJSON_AddArrayToObject(object, key);
    for (size_t i = 0; i < lines.count; i++) {
        int range[] = {(int)lines.items[i].first, (int)lines.items[i].last};
        cJSON_AddItemToArray(ranges, cJSON_CreateIntArray(range, 2));
    }
}

static void add_functions(cJSON *object, struct functions functions)
{
    cJSON *list = cJSON_AddArrayToObject(object, "function_list");
    for (const struct function *function = functions.items;
         function < functions.items + functions.count; function++) {
        cJSON *entry = json_add_item(list);
        json_add_text(entry, "name", function_title(function));
        json_add_text(entry, "symbol", function_symbol(function));
        json_add_count(entry, "line", function->line);
        json_add_count(entry, "calls", function->count);
        cJSON *instances =
            function->instance_count ? cJSON_AddArrayToObject(entry, "instances") : NULL;
        for (size_t i = 0; i < function->instance_count; i++) {
            cJSON *instance = json_add_item(instances);
            json_add_text(instance, "name", demangle(function->instances[i].name));
            json_add_text(instance, "symbol", function->instances[i].name);
            json_add_count(instance, "calls", function->instances[i].count);
        }
    }
}

static void add_conditions(cJSON *object, const struct source *source)
{
    cJSON *list = cJSON_AddArrayToObject(object, "conditions");
    struct named_conditions all = conditions_list(source);
    for (const struct named_condition *named = all.items; named < all.items + all.count; named++) {
        cJSON *entry = json_add_item(list);
        json_add_count(entry, "line", named->line);
        json_add_text(entry, "text", named->term->text);
        json_add_count(entry, "true", condition_count(named, true));
        json_add_count(entry, "false", condition_count(named, false));
        if (named->condition)
            cJSON_AddBoolToObject(entry, "decides", named->condition->count != 0);
        if (named->needs)
            json_add_text(entry, "needs", named->needs);
    }
}

static void add_deaths(cJSON *report, const struct coverage *coverage)
{
    cJSON *deaths = cJSON_AddArrayToObject(report, "deaths");
    for (const struct run_end *end = coverage->ends; end < coverage->ends + coverage->end_count;
         end++) {
        cJSON *death = json_add_item(deaths);
        json_add_text(death, "cause", end->cause);
        cJSON_AddBoolToObject(death, "crash", death_is_crash(end));
        json_add_count(death, "count", end->count);
        cJSON *threads = cJSON_AddArrayToObject(death, "threads");
        for (const struct thread_end *thread = end->threads;
             thread < end->threads + end->thread_count; thread++) {
            cJSON *frames = cJSON_CreateArray();
            cJSON_AddItemToArray(threads, frames);
            for (const struct frame *frame = thread->frames; frame < thread->frames + thread->count;
                 frame++) {
                cJSON *object = json_add_item(frames);
                json_add_text(object, "function", frame->function);
                json_add_text(object, "path", coverage_path(coverage, frame->path));
                json_add_count(object, "line", frame->line);
            }
        }
    }
}

static void add_caveats(cJSON *report, const struct coverage *coverage)
{
    struct runs runs = coverage_runs(coverage);
    json_add_count(report, "runs", runs.all);
    json_add_count(report, "abrupt_runs", runs.abrupt);
    json_add_count(report, "uncorrected_runs", runs.uncorrected);
    json_add_count(report, "live_runs", runs.live);
    json_add_count(report, "corrected_counts", coverage_wrapped_counts(coverage));
    json_add_list(report, "raced_modules", coverage->raced);
    json_add_list(report, "reset_modules", coverage->reset);
    json_add_list(report, "unfollowed_modules", coverage->unfollowed);
    cJSON_AddBoolToObject(report, "live_snapshot", coverage->cut_by_snapshot);
    cJSON_AddBoolToObject(report, "unsound_arcs", coverage->has_unsound_arcs);
    cJSON *idle = cJSON_AddObjectToObject(report, "never_ran");
    json_add_count(idle, "lines", coverage->idle_lines);
    json_add_count(idle, "files", coverage->idle_files);
}

cJSON *json_report(const struct coverage *coverage, const struct summary *summary,
                   bool lists_functions, bool lists_conditions)
{
    cJSON *report = json_document();
    cJSON *files = cJSON_AddArrayToObject(report, "files");
    for (size_t i = 0; i < summary->count; i++) {
        const struct source *source = coverage->sources[i];
        cJSON *file = json_add_item(files);
        json_add_text(file, "path", summary->files[i].path);
        cJSON_AddBoolToObject(file, "changed", source->changed);
        cJSON_AddBoolToObject(file, "missing", source->missing);
        cJSON_AddBoolToObject(file, "in_flight", source->in_flight);
        add_tallies(file, summary, &summary->files[i]);
        if (summary->lists_missed)
            add_ranges(file, "missed_lines", summary->files[i].missed);
        add_ranges(file, "uncertain_lines", summary->files[i].uncertain);
        if (lists_functions)
            add_functions(file, source->functions);
        if (lists_conditions)
            add_conditions(file, source);
    }
    add_tallies(cJSON_AddObjectToObject(report, "total"), summary, &summary->total);
    add_caveats(report, coverage);
    add_deaths(report, coverage);
    struct list unreported = {0};
    for (size_t i = 0; i < coverage->unreported.count; i++)
        list_add(&unreported, coverage_path(coverage, coverage->unreported.items[i]));
    for (size_t i = 0; i < coverage->opaque.count; i++)
        list_add(&unreported, coverage_path(coverage, coverage->opaque.items[i]));
    if (coverage->has_diff)
        json_add_list(cJSON_AddObjectToObject(report, "diff"), "unreported", unreported);
    return report;
}

static struct file_summary read_file(const cJSON *object)
{
    struct file_summary file = {.path = json_text(object, "path")};
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
        const cJSON *entry = cJSON_GetObjectItem(object, measure_keys[measure]);
        file.tallies[measure] =
            (struct tally){json_count_of(entry, "covered"), json_count_of(entry, "total")};
    }
    return file;
}

struct summary json_report_summary(const cJSON *report)
{
    struct summary summary = {.total = read_file(cJSON_GetObjectItem(report, "total"))};
    for (const cJSON *file = json_first(report, "files"); file; file = file->next)
        *ARENA_PUSH(summary.files, summary.count) = read_file(file);
    return summary;
}
