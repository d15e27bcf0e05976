#include "report_inputs.h"

#include "binary/bytes.h"
#include "promises.h"
#include "tool/data/record.h"
#include "tool/data/tracefile.h"
#include "tool/gcov/graph_counts.h"
#include "tool/model/diff.h"
#include "tool/verbs/config.h"
#include "tool/verbs/verbs.h"

/* What has been read can be printed and read again. */
bool run_record(struct bytes input)
{
    struct record record = {0};
    struct record again = {0};
    bool accepted = !record_parse(&record, input, 1);
    if (accepted)
        record_parse(&again, record_print(&record, true), -1);
    require(again.count <= record.count);
    record_close(&record);
    record_close(&again);
    return accepted;
}

/* A .gcda and its .gcno, one after the other. */
bool run_graph(struct bytes input)
{
    struct coverage coverage = {0};
    size_t second = bytes_find(input, "oncg");
    struct graph_unit unit = {.gcno = "/fuzz.gcno",
                              .rows = &(struct map){0},
                              .notes = bytes_slice(input, second, input.size - second),
                              .counts = bytes_slice(input, 0, second)};
    bool accepted = !graph_counts_add(&coverage, &unit);
    coverage_free(&coverage);
    return accepted;
}

bool run_diff(struct bytes input)
{
    struct diff diff = {0};
    if (diff_read(input, &diff))
        return false;
    for (const struct changed_file *file = diff.files; file < diff.files + diff.count; file++)
        for (size_t i = 0; i < file->count; i++)
            require(file->lines[i] >= 1 && file->lines[i] <= DIFF_LAST_LINE);
    return true;
}

bool run_tracefile(struct bytes input)
{
    struct coverage coverage = {0};
    bool accepted = !tracefile_add(&coverage, "/fuzz.info", input);
    require(accepted || !coverage.count);
    coverage_free(&coverage);
    return accepted;
}

bool run_config(struct bytes input)
{
    struct arguments arguments = {.verb = "report"};
    if (config_add(&arguments, REPORT_OPTIONS, "fuzz", input))
        return false;
    for (enum data_option option = 0; option < OPTION_COUNT; option++)
        require(!argument(&arguments, option) || !option_takes_value(option) ||
                !option_check(option, argument(&arguments, option)));
    return true;
}
