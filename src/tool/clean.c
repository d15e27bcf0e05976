#include "tool/verbs.h"

#include "base/file.h"
#include "format/profraw.h"
#include "tool/counts.h"
#include "tool/journals.h"
#include "tool/profile.h"
#include "tool/snapshot.h"
#include "tool/terminal.h"
#include "tool/units.h"

#include <stdio.h>
#include <string.h>

struct cleaning {
    struct inventory data;
    bool dry_run;
    struct list removed, live;
    struct list in_use;    /* the .gcda files of live journals */
    struct list forgotten; /* those whose counts are gone */
    bool failed;
};

static void remove_file(struct cleaning *cleaning, const char *path)
{
    int error = cleaning->dry_run ? 0 : pcc_remove(path);
    if (!error) {
        list_add(&cleaning->removed, path);
    } else if (pcc_error_kind(error) != PCC_MISSING) {
        inventory_skip(&cleaning->data, path, reason_with_error("cannot remove it", error));
        cleaning->failed = true;
    }
}

/* A name proves nothing. An empty file under one of ours is what a stock runtime leaves behind. */
static bool is_ours(struct cleaning *cleaning, const char *path, bool (*has_magic)(struct bytes))
{
    struct bytes content;
    if (!file_map(path, &content))
        return false;
    bool ours = content.size ? has_magic(content) : text_matches_any(path, "*.profraw *.gcda");
    file_unmap(content);
    if (!ours)
        inventory_skip(&cleaning->data, path, "it is not a profile, a .gcda file or a journal");
    return ours;
}

static bool has_journal_magic(struct bytes file)
{
    uint64_t magic = 0;
    if (file.size >= sizeof magic)
        memcpy(&magic, file.data, sizeof magic);
    return magic == JOURNAL_MAGIC || magic == __builtin_bswap64(JOURNAL_MAGIC);
}

/* A process that means to use the file takes `gate` first, and then finds that it is gone. */
static bool remove_unless_live(struct cleaning *cleaning, const char *path, unsigned gate,
                               unsigned first_writer, unsigned writers)
{
    struct pcc_file file;
    bool gated = !cleaning->dry_run && pcc_open(&file, path, PCC_UPDATE) == 0;
    if (!gated && pcc_open(&file, path, PCC_READ) != 0)
        return false;
    bool live = (gated && !pcc_try_lock(&file, gate)) ||
                pcc_is_locked(&file, first_writer, writers) || !pcc_is_at(&file, path);
    if (live)
        list_add(&cleaning->live, path);
    else
        remove_file(cleaning, path);
    pcc_close(&file);
    return !live;
}

static void clean_journal(struct cleaning *cleaning, const char *path)
{
    struct inventory silent = {.arguments = cleaning->data.arguments, .silent = true};
    const struct found_journal *found = journal_look(&silent, path);
    bool removed = remove_unless_live(cleaning, path, LOCK_JOURNAL_WRITER, LOCK_JOURNAL_WRITER, 2);
    const struct journal *journal = found ? &found->fold.journal : NULL;
    for (uint32_t i = 0; journal && i < journal->header->unit_count; i++) {
        const char *counts =
            unit_path(journal_locate(found, journal->texts + journal->units[i].path));
        const char *draft = text_format("%s", pcc_fold_draft(journal, i, counts));
        list_add(removed ? &cleaning->forgotten : &cleaning->in_use, counts);
        if (removed && file_status(draft).kind == FILE_REGULAR)
            remove_file(cleaning, draft);
    }
    if (found)
        file_unmap(found->file);
}

static void tell_snapshots(const struct cleaning *cleaning)
{
    struct list gone = {0};
    for (size_t i = 0; i < cleaning->forgotten.count; i++) {
        const char *path = cleaning->forgotten.items[i];
        if (!list_search(cleaning->in_use, path) && file_status(path).kind == FILE_MISSING)
            list_add(&gone, path);
    }
    struct list snapshots = {0};
    list_extend(&snapshots, cleaning->data.snapshots);
    if (cleaning->data.arguments->paths.count)
        list_extend(&snapshots,
                    inventory_take(cleaning->data.arguments, (struct list){0}).snapshots);
    for (size_t i = 0; i < snapshots.count; i++)
        snapshot_note_cleaned(snapshots.items[i], gone);
}

static void print(const struct cleaning *cleaning)
{
    if (argument(cleaning->data.arguments, OPTION_JSON)) {
        cJSON *document = json_document();
        json_add_list(document, "removed", cleaning->removed);
        json_add_list(document, "live", cleaning->live);
        inventory_add_skipped(&cleaning->data, document);
        json_print(document);
        return;
    }
    for (size_t i = 0; i < cleaning->removed.count && cleaning->dry_run; i++)
        puts(terminal_cell(cleaning->removed.items[i], 0));
    printf("%s %s; %zu live, %zu skipped.\n", cleaning->dry_run ? "Would remove" : "Removed",
           counted(cleaning->removed.count, "file"), cleaning->live.count,
           cleaning->data.skipped.count);
}

int verb_clean(const struct arguments *arguments)
{
    struct cleaning cleaning = {.data = inventory_take_data(arguments),
                                .dry_run = argument(arguments, OPTION_DRY_RUN) != NULL};
    const struct inventory *data = &cleaning.data;
    for (size_t i = 0; i < data->profiles.count; i++)
        if (is_ours(&cleaning, data->profiles.items[i], profile_has_magic))
            remove_unless_live(&cleaning, data->profiles.items[i], LOCK_STRUCTURE,
                               LOCK_FIRST_SEGMENT, PCC_LOCK_COUNT - LOCK_FIRST_SEGMENT);
    for (size_t i = 0; i < data->journals.count; i++)
        if (is_ours(&cleaning, data->journals.items[i], has_journal_magic))
            clean_journal(&cleaning, data->journals.items[i]);
    list_sort(&cleaning.in_use);
    for (size_t i = 0; i < data->counts.count; i++) {
        const char *path = data->counts.items[i];
        list_add(&cleaning.forgotten, unit_path(path));
        if (list_search(cleaning.in_use, unit_path(path)))
            list_add(&cleaning.live, path);
        else if (is_ours(&cleaning, path, counts_have_magic))
            remove_file(&cleaning, path);
    }
    if (!cleaning.dry_run && cleaning.forgotten.count)
        tell_snapshots(&cleaning);
    print(&cleaning);
    return cleaning.failed;
}
