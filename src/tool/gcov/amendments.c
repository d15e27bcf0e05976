#include "tool/gcov/amendments.h"

#include "base/path.h"

#include <inttypes.h>

const char *amendment_text(const struct amendment *amendment, const char *function)
{
    if (!amendment->file)
        return text_format("calls\t%s", function);
    return text_format("line\t%" PRIu32 "\t%" PRIu32 "\t%" PRIu32 "\t%s", amendment->line,
                       amendment->branch, amendment->branch_count, path_tidy(amendment->file));
}

const char *halt_text(const struct noted_function *function, size_t place)
{
    return text_format("halt\t%" PRIu32 "\t%" PRIu32 "\t%zu", function->identity,
                       function->checksums[0], place);
}

uint64_t amendment_apply(const struct map *rows, const struct amendment *which,
                         const char *function, const cJSON *count)
{
    struct row *row = rows ? map_get(rows, text_bytes(amendment_text(which, function))) : NULL;
    double sum = row && cJSON_IsNumber(count) ? count->valuedouble + (double)row->count : -1;
    if (!(sum >= 0 && sum < (double)INT64_MAX))
        return json_count(count);
    row->count = 0;
    return (uint64_t)sum;
}
