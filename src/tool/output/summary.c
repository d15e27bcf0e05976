#include "tool/output/summary.h"

#include "tool/model/changes.h"
#include "tool/model/demangle.h"

const char *const summary_keys[ITEM_KINDS] = {"lines", "functions", "branches", "mcdc"};

struct tally tally_of(struct source *const *sources, size_t count, enum item_kind kind)
{
    struct tally tally = {0};
    for (size_t i = 0; i < count; i++) {
        tally.covered += items_covered(sources[i]->kinds[kind]);
        tally.total += sources[i]->kinds[kind].count;
    }
    return tally;
}

static void add_tallies(cJSON *object, const struct tally tallies[ITEM_KINDS], enum item_kind kinds)
{
    for (enum item_kind kind = 0; kind < kinds; kind++) {
        struct tally tally = tallies[kind];
        cJSON *entry = cJSON_AddObjectToObject(object, summary_keys[kind]);
        json_add_count(entry, "covered", tally.covered);
        json_add_count(entry, "total", tally.total);
        uint64_t hundredths = tally.total ? 10000 * tally.covered / tally.total : 0;
        cJSON_AddItemToObject(entry, "percent",
                              tally.total ? cJSON_CreateNumber((double)hundredths / 100)
                                          : cJSON_CreateNull());
    }
}

static void add_deaths(cJSON *summary, const struct coverage *coverage)
{
    cJSON *deaths = cJSON_AddArrayToObject(summary, "deaths");
    for (const struct run_end *end = coverage->ends; end < coverage->ends + coverage->end_count;
         end++) {
        cJSON *death = json_add_item(deaths);
        json_add_text(death, "cause", end->cause);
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

cJSON *summary_make(const struct coverage *coverage)
{
    cJSON *summary = json_document();
    cJSON *files = cJSON_AddArrayToObject(summary, "files");
    struct tally totals[ITEM_KINDS] = {0};
    enum item_kind kinds = ITEM_CONDITION;
    size_t corrections = 0;
    for (size_t i = 0; i < coverage->count; i++) {
        kinds = coverage->sources[i]->kinds[ITEM_CONDITION].count ? ITEM_KINDS : kinds;
        corrections += coverage->sources[i]->corrections;
    }
    for (size_t i = 0; i < coverage->count; i++) {
        struct tally tallies[ITEM_KINDS];
        for (enum item_kind kind = 0; kind < ITEM_KINDS; kind++) {
            struct items items = coverage->sources[i]->kinds[kind];
            tallies[kind] = (struct tally){items_covered(items), items.count};
            totals[kind].covered += tallies[kind].covered;
            totals[kind].total += tallies[kind].total;
        }
        cJSON *file = json_add_item(files);
        json_add_text(file, "path", coverage_path(coverage, coverage->sources[i]->path));
        cJSON_AddBoolToObject(file, "changed", coverage->sources[i]->changed);
        cJSON_AddBoolToObject(file, "missing", coverage->sources[i]->missing);
        cJSON_AddBoolToObject(file, "in_flight", coverage->sources[i]->in_flight);
        add_tallies(file, tallies, kinds);
    }
    add_tallies(cJSON_AddObjectToObject(summary, "total"), totals, kinds);
    struct runs runs = coverage_runs(coverage);
    json_add_count(summary, "runs", runs.all);
    json_add_count(summary, "abrupt_runs", runs.abrupt);
    json_add_count(summary, "uncorrected_runs", runs.uncorrected);
    json_add_count(summary, "live_runs", runs.live);
    json_add_count(summary, "corrected_counts", corrections);
    json_add_list(summary, "raced_modules", coverage->raced);
    json_add_list(summary, "reset_modules", coverage->reset);
    cJSON_AddBoolToObject(summary, "live_snapshot", coverage->cut_by_snapshot);
    cJSON_AddBoolToObject(summary, "unsound_arcs", coverage->has_unsound_arcs);
    cJSON *idle = cJSON_AddObjectToObject(summary, "never_ran");
    json_add_count(idle, "lines", coverage->idle_lines);
    json_add_count(idle, "files", coverage->idle_files);
    add_deaths(summary, coverage);
    struct list unreported = {0};
    for (size_t i = 0; i < coverage->unreported.count; i++)
        list_add(&unreported, coverage_path(coverage, coverage->unreported.items[i]));
    if (coverage->has_diff)
        json_add_list(cJSON_AddObjectToObject(summary, "diff"), "unreported", unreported);
    return summary;
}

/* A range goes on over lines without code, but not over those that a diff has left out. */
static bool continues_range(const struct source *source, const struct item *line)
{
    for (uint32_t between = line[-1].line + 1; source->in_diff && between < line->line; between++)
        if (!source_is_in_diff(source, between))
            return false;
    return !line->count;
}

void summary_add_missed(cJSON *summary, const struct coverage *coverage)
{
    cJSON *file = (cJSON *)json_first(summary, "files");
    for (size_t i = 0; i < coverage->count; i++, file = file->next) {
        struct items lines = coverage->sources[i]->kinds[ITEM_LINE];
        cJSON *ranges = cJSON_AddArrayToObject(file, "missed_lines");
        for (size_t at = 0; at < lines.count; at++) {
            int range[] = {(int)lines.items[at].line, 0};
            if (lines.items[at].count)
                continue;
            while (at + 1 < lines.count &&
                   continues_range(coverage->sources[i], &lines.items[at + 1]))
                at++;
            range[1] = (int)lines.items[at].line;
            cJSON_AddItemToArray(ranges, cJSON_CreateIntArray(range, 2));
        }
    }
}

void summary_add_functions(cJSON *summary, const struct coverage *coverage)
{
    cJSON *file = (cJSON *)json_first(summary, "files");
    for (size_t i = 0; i < coverage->count; i++, file = file->next) {
        struct items functions = coverage->sources[i]->kinds[ITEM_FUNCTION];
        cJSON *list = cJSON_AddArrayToObject(file, "function_list");
        for (const struct item *function = functions.items;
             function < functions.items + functions.count; function++) {
            cJSON *entry = json_add_item(list);
            json_add_text(entry, "name", demangle(function->name));
            json_add_text(entry, "symbol", function->name);
            json_add_count(entry, "line", function->line);
            json_add_count(entry, "calls", function->count);
        }
    }
}

enum item_kind summary_kinds(const cJSON *summary)
{
    return summary_total(summary, ITEM_CONDITION).total ? ITEM_KINDS : ITEM_CONDITION;
}

struct tally summary_tally(const cJSON *owner, enum item_kind kind)
{
    const cJSON *entry = cJSON_GetObjectItem(owner, summary_keys[kind]);
    return (struct tally){json_count_of(entry, "covered"), json_count_of(entry, "total")};
}

struct tally summary_total(const cJSON *summary, enum item_kind kind)
{
    return summary_tally(cJSON_GetObjectItem(summary, "total"), kind);
}

uint64_t summary_covered_lines(const cJSON *summary)
{
    return summary_total(summary, ITEM_LINE).covered;
}
