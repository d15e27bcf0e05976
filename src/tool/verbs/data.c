#include "tool/verbs/data.h"

#include "base/arena.h"
#include "tool/gcov/format.h"
#include "tool/llvm/format.h"

const struct data_format *const data_formats[DATA_FORMAT_COUNT] = {&llvm_format, &gcov_format};

struct inventory data_find(const struct arguments *arguments, bool takes_merged)
{
    struct data_options *options = arena_allocate(1, sizeof *options);
    options->paths = arguments->paths;
    options->binaries = arguments->values[OPTION_BINARY];
    options->takes_merged = takes_merged;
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

struct inspection data_inspect(const struct object *object)
{
    struct binary binary = {object, object_symbols(object)};
    struct inspection result = {
        .mechanism = "none", .runtime = "none", .reason = "it has no counters; " REBUILD};
    for (size_t i = 0; i < DATA_FORMAT_COUNT && !result.instrumented; i++)
        result.instrumented = data_formats[i]->inspect_binary(&binary, &result);
    return result;
}
