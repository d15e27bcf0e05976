#include "tool/collect/collect.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "tool/death/record/record_files.h"
#include "tool/read/lcov/tracefile.h"
#include "tool/store/named_runs.h"
#include "tool/store/store.h"

#include <errno.h>
#include <string.h>

static void collect_tracefiles(struct report_data *report)
{
    for (size_t i = 0; i < report->data->tracefiles.count; i++) {
        const char *path = report->data->tracefiles.items[i];
        struct bytes file = {0};
        const char *problem =
            file_map(path, &file) ? tracefile_add(&report->coverage, path, file) : strerror(errno);
        if (problem)
            inventory_skip(report->data, path, problem);
        file_unmap(file);
    }
}

void collect(struct report_data *report)
{
    store_recover(report->data, false);
    records_read(&report->deaths, report->data, 1);
    records_read(&report->deaths, report->snapshot, -1);
    collect_llvm(report);
    collect_gcov(report);
    collect_tracefiles(report);
    record_close(&report->deaths);
}

/* A run's folder has no binaries, which are where the search of all the data has found them. */
void collect_named_runs(struct inventory *data, struct selection selection,
                        void (*visit)(void *context, const char *name, struct coverage *coverage),
                        void *context)
{
    struct text_cache texts = {0};
    selection.wants_only_hits = true;
    for (size_t i = 0; i < data->run_labels.count; i++) {
        const char *label = data->run_labels.items[i];
        struct arena_mark mark = arena_mark();
        const char *name = named_run_read(label);
        const char *folder = path_folder(label);
        struct inventory own = inventory_take(data->options, (struct list){&folder, 1});
        struct report_data report = {.data = &own,
                                     .snapshot = &(struct inventory){.options = data->options},
                                     .coverage.selection = selection,
                                     .texts = &texts};
        own.built_files = data->built_files;
        list_extend(&own.gcno_files, data->gcno_files);
        if (name) {
            collect(&report);
            for (size_t source = 0; source < report.coverage.count; source++)
                source_settle(report.coverage.sources[source]);
            visit(context, name, &report.coverage);
            coverage_free(&report.coverage);
        } else {
            inventory_skip(data, label, "it is damaged, or from a later version of profcc");
        }
        arena_release(mark);
    }
    text_cache_free(&texts);
}
