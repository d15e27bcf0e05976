/* The state of each journal and .gcda. */
#include "tool/inspect/files.h"

#include "base/arena.h"
#include "tool/read/gcov/gcda.h"
#include "tool/store/gcov/journals.h"
#include "tool/store/gcov/units.h"

/* The journals are of one build. */
static void add_journals(struct file_states *rows, struct found_journal *const *found, size_t count)
{
    const struct journal *first = &found[0]->fold.journal;
    struct file_state row = {.path = found[0]->path,
                             .kind = "journal",
                             .module = first->texts + first->header->module,
                             .compiler = first->texts + first->header->compiler,
                             .more_files = count - 1};
    for (size_t i = 0; i < count && first->header->unit_count; i++) {
        const struct journal *journal = &found[i]->fold.journal;
        uint32_t runs = pcc_journal_runs(journal, 0);
        runs_add(&row.runs, (struct runs){runs ? runs : 1,
                                          pcc_journal_abrupt_runs(journal, 0, !found[i]->live),
                                          found[i]->live, 0});
    }
    for (uint32_t unit = 0; unit < first->header->unit_count; unit++) {
        struct arena_mark mark = arena_mark();
        struct bytes sum = {0};
        for (size_t i = 0; i < count; i++)
            gcda_add(&sum, journal_counts(found[i], unit, NULL, 0));
        gcda_tally_functions(sum, &row.reached, &row.functions);
        arena_release(mark);
    }
    *ARENA_PUSH(rows->items, rows->count) = row;
}

/* A .gcda does not say which modules it is in, so those of one compiler share a row. */
static void add_counts(struct file_states *rows, struct inventory *data, const char *path)
{
    struct unit unit = {.path = path};
    const char *problem = unit_read_file(&unit);
    if (problem)
        inventory_skip(data, path, problem);
    if (!unit.counts.size)
        return;
    uint32_t version = gcda_header(unit.counts).version;
    const char *compiler =
        gcov_is_clang(version) ? "clang" : text_format("gcc %d", gcov_major(version));
    struct file_state *row = NULL;
    for (size_t i = 0; rows->by_module && i < rows->count; i++)
        if (text_equal(rows->items[i].kind, "gcda") &&
            text_equal(rows->items[i].compiler, compiler))
            row = &rows->items[i];
    if (row) {
        row->more_files++;
    } else {
        row = ARENA_PUSH(rows->items, rows->count);
        *row = (struct file_state){.path = path, .kind = "gcda", .compiler = compiler};
    }
    runs_raise(&row->runs, unit.runs);
    gcda_tally_functions(unit.counts, &row->reached, &row->functions);
}

static int compare_builds(const void *left, const void *right)
{
    const struct journal_header *one = (*(struct found_journal *const *)left)->fold.journal.header;
    const struct journal_header *other =
        (*(struct found_journal *const *)right)->fold.journal.header;
    ORDER_BY(one->checksum, other->checksum);
    return order_of(one->unit_count, other->unit_count);
}

void gcov_inspect_files(struct inventory *data, struct file_states *states)
{
    struct found_journal **found =
        (struct found_journal **)arena_allocate(data->journals.count, sizeof(void *));
    size_t count = 0;
    for (size_t i = 0; i < data->journals.count; i++) {
        struct found_journal *journal = journal_look(data, data->journals.items[i]);
        if (journal)
            found[count++] = journal;
    }
    if (states->by_module)
        array_sort((void *)found, count, sizeof(void *), compare_builds);
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (end++; states->by_module && end < count &&
                    compare_builds((void *)&found[first], (void *)&found[end]) == 0;)
            end++;
        add_journals(states, found + first, end - first);
    }
    for (size_t i = 0; i < data->gcda_files.count; i++)
        add_counts(states, data, data->gcda_files.items[i]);
}
