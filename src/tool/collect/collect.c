#include "tool/collect/collect.h"

#include "base/file.h"
#include "tool/death/record/record_files.h"
#include "tool/read/lcov/tracefile.h"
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
        if (!problem && report->coverage.selection.excludes_throws &&
            !tracefile_can_mark_throws(file))
            warn("%s does not mark the branches of exceptions, so they stay in; write it with "
                 "--exclude-throw-branches or --lcov-version 2",
                 path);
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
