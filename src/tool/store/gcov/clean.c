#include "tool/store/gcov/clean.h"

#include "base/file.h"
#include "tool/read/gcov/gcda.h"
#include "tool/store/gcov/journals.h"
#include "tool/store/gcov/snapshot.h"
#include "tool/store/gcov/units.h"

struct gcda_paths {
    struct list in_use;    /* by live journals */
    struct list forgotten; /* those whose counts are gone */
};

static void clean_journal(struct cleaning *cleaning, struct gcda_paths *paths, const char *path)
{
    struct inventory silent = {.options = cleaning->data.options, .silent = true};
    const struct found_journal *found = journal_look(&silent, path);
    bool removed =
        cleaning_remove_unless_live(cleaning, path, LOCK_JOURNAL_WRITER, LOCK_JOURNAL_WRITER, 2);
    const struct journal *journal = found ? &found->fold.journal : NULL;
    for (uint32_t i = 0; journal && i < journal->header->unit_count; i++) {
        const char *counts =
            unit_path(journal_locate(found, journal->texts + journal->units[i].path));
        const char *draft = text_format("%s", pcc_fold_draft(journal, i, counts));
        list_add(removed ? &paths->forgotten : &paths->in_use, counts);
        if (removed && file_status(draft).kind == FILE_REGULAR)
            cleaning_remove(cleaning, draft);
    }
    if (found)
        file_unmap(found->file);
}

static void tell_snapshots(const struct cleaning *cleaning, const struct gcda_paths *paths)
{
    struct list gone = {0};
    for (size_t i = 0; i < paths->forgotten.count; i++) {
        const char *path = paths->forgotten.items[i];
        if (!list_search(paths->in_use, path) && file_status(path).kind == FILE_MISSING)
            list_add(&gone, path);
    }
    struct list snapshots = {0};
    list_extend(&snapshots, cleaning->data.saved_folders);
    if (cleaning->data.options->paths.count)
        list_extend(&snapshots,
                    inventory_take(cleaning->data.options, (struct list){0}).saved_folders);
    for (size_t i = 0; i < snapshots.count; i++)
        snapshot_record_cleaned(snapshots.items[i], gone);
}

void gcov_clean(struct cleaning *cleaning)
{
    const struct inventory *data = &cleaning->data;
    struct gcda_paths paths = {0};
    for (size_t i = 0; i < data->journals.count; i++)
        if (cleaning_may_remove(cleaning, data->journals.items[i], journal_has_magic))
            clean_journal(cleaning, &paths, data->journals.items[i]);
    list_sort(&paths.in_use);
    for (size_t i = 0; i < data->gcda_files.count; i++) {
        const char *path = data->gcda_files.items[i];
        list_add(&paths.forgotten, unit_path(path));
        if (list_search(paths.in_use, unit_path(path)))
            list_add(&cleaning->live, path);
        else if (cleaning_may_remove(cleaning, path, gcda_has_magic))
            cleaning_remove(cleaning, path);
    }
    if (!cleaning->dry_run && paths.forgotten.count)
        tell_snapshots(cleaning, &paths);
}
