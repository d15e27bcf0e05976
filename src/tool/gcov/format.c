#include "tool/gcov/format.h"

#include "tool/data/exiting.h"
#include "tool/gcov/calls.h"
#include "tool/gcov/journals.h"
#include "tool/gcov/snapshot.h"

static struct list find(const struct inventory *data)
{
    struct list found = {0};
    list_extend(&found, data->gcda_files);
    list_extend(&found, data->journals);
    return found;
}

static void await_journal(const struct pcc_file *file, struct bytes content)
{
    struct journal journal;
    if (!pcc_journal_read(&journal, (void *)content.data, content.size))
        exiting_await_writer(file, LOCK_JOURNAL_WRITER, journal.header->process);
}

static void await_exits(const struct inventory *data)
{
    exiting_await_files(data->journals, await_journal);
}

const struct data_format gcov_format = {
    .compiler = "gcc",
    .find = find,
    .await_exits = await_exits,
    .recover = journals_recover,
    .inspect_binary = gcov_inspect_binary,
    .inspect_files = gcov_inspect_files,
    .snapshot = gcov_snapshot,
    .merge = gcov_merge,
    .collect = gcov_collect,
    .is_counted_in = gcov_is_journal,
    .record_death = gcov_record_death,
    .has_counts_of = gcov_has_counts_of,
    .clean = gcov_clean,
};
