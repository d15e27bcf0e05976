/* gcc's .gcda files, and the journals that stand in front of them. */
#include "tool/store/store.h"

#include "tool/store/exiting.h"
#include "tool/store/gcov/clean.h"
#include "tool/store/gcov/journals.h"
#include "tool/store/gcov/merge.h"
#include "tool/store/gcov/snapshot.h"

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

const struct stored_format gcov_format = {
    .compiler = "gcc",
    .find = find,
    .await_exits = await_exits,
    .recover = journals_recover,
    .snapshot = gcov_snapshot,
    .merge = gcov_merge,
    .clean = gcov_clean,
};
