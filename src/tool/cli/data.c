#include "tool/cli/data.h"

#include "base/arena.h"
#include "tool/death/record/record_files.h"
#include "tool/store/documentation_tests.h"
#include "tool/store/named_runs.h"

static void require_names(const struct inventory *data)
{
    struct list wanted = data->options->names;
    struct list found = {0};
    for (size_t i = 0; i < data->run_labels.count && wanted.count; i++)
        list_add(&found, named_run_read(data->run_labels.items[i]));
    list_sort(&found);
    for (size_t i = 0; i < wanted.count; i++)
        if (!list_search(found, wanted.items[i]))
            fail("found no run named '%s'; make one with 'profcc-data run --name'",
                 wanted.items[i]);
}

struct inventory data_find(const struct arguments *arguments, bool takes_merged)
{
    struct data_options *options = arena_allocate(1, sizeof *options);
    options->paths = arguments->paths;
    options->binaries = arguments->values[OPTION_BINARY];
    options->takes_merged = takes_merged;
    options->takes_tracefiles = text_equal(arguments->verb, "report");
    options->stops_at_runs = text_equal(arguments->verb, "who");
    options->names = arguments->values[OPTION_NAME];
    struct list rules = arguments->values[OPTION_PATH_MAP];
    for (size_t i = 0; i < rules.count; i++)
        path_map_add(&options->path_map, rules.items[i]);
    struct inventory data = store_find(options);
    require_names(&data);
    return data;
}

struct cleaning data_clean(const struct arguments *arguments)
{
    struct cleaning cleaning = {.data = data_find(arguments, true),
                                .dry_run = argument(arguments, OPTION_DRY_RUN) != NULL};
    store_clean(&cleaning);
    records_clean(&cleaning);
    documentation_tests_clean(&cleaning);
    return cleaning;
}

void data_add_skipped(const struct inventory *inventory, cJSON *document)
{
    cJSON *array = cJSON_AddArrayToObject(document, "skipped");
    for (size_t i = 0; i < inventory->skipped.count; i++) {
        cJSON *item = json_add_item(array);
        json_add_text(item, "path", inventory->skipped.items[i].path);
        json_add_text(item, "reason", inventory->skipped.items[i].reason);
        cJSON_AddBoolToObject(item, "missing_data", inventory->skipped.items[i].is_missing);
    }
}
