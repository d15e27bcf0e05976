#include "tool/store/store.h"

static const struct stored_format *const formats[] = {&llvm_format, &gcov_format};

struct inventory store_find(const struct data_options *options)
{
    struct inventory data = inventory_take(options, options->paths);
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        formats[i]->await_exits(&data);
    return data;
}

struct recovery store_recover(struct inventory *data, bool name_failures)
{
    struct recovery recovery = {0};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i]->recover)
            formats[i]->recover(data, name_failures, &recovery);
    return recovery;
}

size_t store_snapshot(struct inventory *data, const char *folder, bool *live)
{
    size_t copies = 0;
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        copies += formats[i]->snapshot(data, folder, live);
    return copies;
}

void store_clean(struct cleaning *cleaning)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        formats[i]->clean(cleaning);
}

const struct stored_format *store_only_format(const struct inventory *data)
{
    const struct stored_format *chosen = formats[0];
    for (size_t i = 1; i < COUNT_OF(formats); i++) {
        const struct stored_format *other = formats[i];
        if (!chosen->find(data).count)
            chosen = other;
        else if (other->find(data).count)
            fail("%s is %s's and %s is %s's, and no compiler takes both; name the files of one",
                 chosen->find(data).items[0], chosen->compiler, other->find(data).items[0],
                 other->compiler);
    }
    return chosen;
}
