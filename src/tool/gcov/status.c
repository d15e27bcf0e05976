/* The state of each journal and .gcda. */
#include "tool/gcov/calls.h"

#include "base/arena.h"
#include "tool/gcov/gcda.h"
#include "tool/gcov/journals.h"
#include "tool/gcov/units.h"

static void add_journal(struct file_states *rows, const struct found_journal *found)
{
    const struct journal *journal = &found->fold.journal;
    const struct journal_header *header = journal->header;
    struct file_state row = {.path = found->path,
                             .kind = "journal",
                             .module = journal->texts + header->module,
                             .compiler = journal->texts + header->compiler,
                             .runs = {1, 0, found->live, 0}};
    if (header->unit_count) {
        row.runs.all = pcc_journal_runs(journal, 0) ? pcc_journal_runs(journal, 0) : 1;
        row.runs.abrupt = pcc_journal_abrupt_runs(journal, 0, !found->live);
    }
    for (uint32_t i = 0; i < header->unit_count; i++)
        gcda_tally_functions(journal_counts(found, i, NULL, 0), &row.reached, &row.functions);
    *ARENA_PUSH(rows->items, rows->count) = row;
}

static void add_counts(struct file_states *rows, struct inventory *data, const char *path)
{
    struct unit unit = {.path = path};
    const char *problem = unit_read_file(&unit);
    if (problem)
        inventory_skip(data, path, problem);
    if (!unit.counts.size)
        return;
    uint32_t version = gcda_header(unit.counts).version;
    struct file_state row = {
        .path = path,
        .kind = "gcda",
        .compiler = gcov_is_clang(version) ? "clang" : text_format("gcc %d", gcov_major(version)),
        .runs = unit.runs};
    gcda_tally_functions(unit.counts, &row.reached, &row.functions);
    *ARENA_PUSH(rows->items, rows->count) = row;
}

void gcov_inspect_files(struct inventory *data, struct file_states *states)
{
    for (size_t i = 0; i < data->journals.count; i++) {
        const struct found_journal *found = journal_look(data, data->journals.items[i]);
        if (found)
            add_journal(states, found);
    }
    for (size_t i = 0; i < data->gcda_files.count; i++)
        add_counts(states, data, data->gcda_files.items[i]);
}
