#include "tool/verbs/data.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "tool/data/named_runs.h"
#include "tool/data/records.h"
#include "tool/gcov/format.h"
#include "tool/llvm/format.h"

const struct data_format *const data_formats[DATA_FORMAT_COUNT] = {&llvm_format, &gcov_format};

struct inventory data_find(const struct arguments *arguments, bool takes_merged)
{
    struct data_options *options = arena_allocate(1, sizeof *options);
    options->paths = arguments->paths;
    options->binaries = arguments->values[OPTION_BINARY];
    options->takes_merged = takes_merged;
    options->takes_tracefiles = text_equal(arguments->verb, "report");
    struct list rules = arguments->values[OPTION_PATH_MAP];
    for (size_t i = 0; i < rules.count; i++)
        path_map_add(&options->path_map, rules.items[i]);
    struct inventory data = inventory_take(options, options->paths);
    for (size_t i = 0; i < DATA_FORMAT_COUNT; i++)
        data_formats[i]->await_exits(&data);
    return data;
}

struct recovery data_recover(struct inventory *data, bool name_failures)
{
    struct recovery recovery = {0};
    for (size_t i = 0; i < DATA_FORMAT_COUNT; i++)
        if (data_formats[i]->recover)
            data_formats[i]->recover(data, name_failures, &recovery);
    return recovery;
}

void data_collect(struct report_data *report)
{
    data_recover(report->data, false);
    records_read(&report->deaths, report->data, 1);
    records_read(&report->deaths, report->snapshot, -1);
    for (size_t i = 0; i < DATA_FORMAT_COUNT; i++)
        data_formats[i]->collect(report);
    record_close(&report->deaths);
}

/* A run's folder has no binaries, which are where the search of all the data has found them. */
void data_visit_runs(struct inventory *data, struct selection selection,
                     void (*visit)(void *context, const char *name, struct coverage *coverage),
                     void *context)
{
    selection.wants_only_hits = true;
    selection.wants_spans = false;
    for (size_t i = 0; i < data->run_labels.count; i++) {
        const char *label = data->run_labels.items[i];
        struct arena_mark mark = arena_mark();
        const char *name = named_run_read(label);
        const char *folder = path_folder(label);
        struct inventory own = inventory_take(data->options, (struct list){&folder, 1});
        struct report_data report = {.data = &own,
                                     .snapshot = &(struct inventory){.options = data->options},
                                     .coverage.selection = selection};
        own.built_files = data->built_files;
        list_extend(&own.gcno_files, data->gcno_files);
        if (name) {
            data_collect(&report);
            for (size_t source = 0; source < report.coverage.count; source++)
                items_settle(&report.coverage.sources[source]->kinds[ITEM_LINE]);
            visit(context, name, &report.coverage);
            coverage_free(&report.coverage);
        } else {
            inventory_skip(data, label, "it is damaged, or from a later version of profcc");
        }
        arena_release(mark);
    }
}

struct cleaning data_clean(const struct arguments *arguments)
{
    struct cleaning cleaning = {.data = data_find(arguments, true),
                                .dry_run = argument(arguments, OPTION_DRY_RUN) != NULL};
    for (size_t i = 0; i < DATA_FORMAT_COUNT; i++)
        data_formats[i]->clean(&cleaning);
    records_clean(&cleaning);
    return cleaning;
}

struct inspection data_inspect(const struct object *object)
{
    struct binary binary = {object, object_symbols(object)};
    struct inspection result = {
        .mechanism = "none", .runtime = "none", .reason = "it has no counters; " REBUILD};
    for (size_t i = 0; i < DATA_FORMAT_COUNT && !result.instrumented; i++)
        result.instrumented = data_formats[i]->inspect_binary(&binary, &result);
    return result;
}

bool data_is_counted_in(const char *path)
{
    struct bytes file;
    bool counted_in = false;
    if (!file_map(path, &file))
        return false;
    for (size_t i = 0; i < DATA_FORMAT_COUNT; i++)
        counted_in |= data_formats[i]->is_counted_in(file);
    file_unmap(file);
    return counted_in;
}

struct record data_record_death(const struct death *death)
{
    struct record record = {0};
    for (size_t i = 0; i < DATA_FORMAT_COUNT; i++)
        data_formats[i]->record_death(&record, death);
    record_close(&record);
    return record;
}

bool data_has_counts_of(const struct group *group)
{
    bool has = false;
    for (size_t i = 0; i < DATA_FORMAT_COUNT; i++)
        has |= data_formats[i]->has_counts_of(group);
    return has;
}
