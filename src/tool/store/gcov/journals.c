#include "tool/store/gcov/journals.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "binary/bytes.h"
#include "binary/gcno.h"
#include "binary/object.h"
#include "tool/store/gcov/gcno.h"

#include <errno.h>
#include <string.h>

#define SEEDED_STAMP UINT32_MAX /* of every build with -frandom-seed */

enum {
    BUSY_WAIT_MILLISECONDS = 30000
};

bool journal_has_magic(struct bytes file)
{
    uint64_t magic = 0;
    if (file.size >= sizeof magic)
        memcpy(&magic, file.data, sizeof magic);
    return magic == JOURNAL_MAGIC || magic == __builtin_bswap64(JOURNAL_MAGIC);
}

static const char *recorded_path(const struct journal *journal, const char *text)
{
    return path_tidy(journal->header->flags & JOURNAL_WINDOWS_PATHS
                         ? list_join(text_split(text, '\\'), "/")
                         : text);
}

/* A journal that was written in /build/src and is found in /copy/src came with all of /build. */
static void notice_move(struct found_journal *found)
{
    const struct journal *journal = &found->fold.journal;
    const char *old = recorded_path(journal, journal->texts + journal->header->folder);
    const char *new = path_tidy(path_with_slashes(path_folder(file_real_path(found->path))));
    if (file_is_same(old, new))
        return;
    while (*path_base(old) && text_equal(path_base(old), path_base(new))) {
        old = path_folder(old);
        new = path_folder(new);
    }
    found->old_folder = path_join(old, "");
    found->new_folder = path_join(new, "");
}

const char *journal_locate(const struct found_journal *found, const char *recorded)
{
    const char *path = recorded_path(&found->fold.journal, recorded);
    const char *mapped = path_map_apply(&found->inventory->options->path_map, path);
    const char *rest = found->old_folder ? text_after(path, found->old_folder) : NULL;
    if (mapped || rest)
        return mapped ? path_absolute(mapped) : text_format("%s%s", found->new_folder, rest);
    return found->fold.journal.header->flags & JOURNAL_WINDOWS_PATHS ? path : recorded;
}

/* gcc puts a unit's stamp, and from 12 on its checksum, side by side in the module's data. */
static bool module_has_unit(const struct found_journal *found, const struct journal_unit *unit)
{
    const struct journal *journal = &found->fold.journal;
    const char *recorded = journal->texts + journal->header->module;
    uint32_t words[] = {unit->stamp, unit->checksum};
    struct bytes mark = {(void *)words, unit->checksum ? sizeof words : sizeof *words};
    struct bytes module;
    if ((!unit->checksum && unit->stamp == SEEDED_STAMP) ||
        (!file_map(journal_locate(found, recorded), &module) && !file_map(recorded, &module)))
        return false;
    struct object object = object_read(module);
    bool has = false;
    for (const struct section *data = object.sections;
         data < object.sections + object.section_count; data++)
        has |= text_starts(data->name, ".data") &&
               bytes_search(data->content, mark) < data->content.size;
    file_unmap(module);
    return has;
}

/* clang's stamp stays the same when lines move, and is not among the module's data. */
static bool is_stale_by_notes(const struct journal *journal, const struct journal_unit *unit,
                              const char *gcno, bool conflict)
{
    struct bytes file;
    if (!file_map(gcno, &file))
        return conflict;
    struct arena_mark mark = arena_mark();
    struct notes notes;
    bool is_stale = notes_read(file, &notes)
                        ? conflict
                        : notes.stamp != unit->stamp || notes.count != unit->function_count;
    for (size_t i = 0; i < notes.count && !is_stale; i++)
        is_stale = notes.functions[i].checksums[0] !=
                   journal->functions[unit->first_function + i].identity[1];
    arena_release(mark);
    file_unmap(file);
    return is_stale;
}

const char *journal_objection(const struct found_journal *found, const struct journal_unit *unit,
                              bool conflict)
{
    const struct journal *journal = &found->fold.journal;
    const char *recorded = recorded_path(journal, journal->texts + unit->path);
    if (found->old_folder && !text_starts(recorded, found->old_folder) &&
        !path_map_apply(&found->inventory->options->path_map, recorded))
        return "the journal has been moved without this unit's folder; say where that is with "
               "--path-map";
    uint32_t stamp;
    const char *gcno = gcno_beside(journal_locate(found, journal->texts + unit->path));
    if (gcov_is_clang(unit->version))
        return is_stale_by_notes(journal, unit, gcno, conflict) ? JOURNAL_IS_STALE : NULL;
    bool doubt = conflict || (gcno_stamp(gcno, &stamp) && stamp != unit->stamp);
    return doubt && !module_has_unit(found, unit) ? JOURNAL_IS_STALE : NULL;
}

static const char *map_journal(struct found_journal *found)
{
    struct bytes file;
    if (!file_map(found->path, &file))
        return errno == ENOENT ? "" : strerror(errno);
    struct journal journal;
    const char *problem = pcc_journal_read(&journal, (void *)file.data, file.size);
    if (!problem && found->file.size && journal.header->id != found->fold.journal.header->id)
        problem = ""; /* another journal has its name now */
    if (problem) {
        file_unmap(file);
        return problem;
    }
    file_unmap(found->file);
    found->file = file;
    found->fold.journal = journal;
    return NULL;
}

struct found_journal *journal_look(struct inventory *inventory, const char *path)
{
    struct found_journal *found = arena_allocate(1, sizeof *found);
    *found = (struct found_journal){.inventory = inventory, .path = path};
    const char *problem = map_journal(found);
    if (problem)
        problem = map_journal(found); /* a live one may have grown between the size and the look */
    if (problem && *problem)
        inventory_skip(inventory, path, problem);
    if (problem)
        return NULL;
    struct pcc_file file;
    if (pcc_open(&file, path, PCC_READ) == 0) {
        found->live = pcc_is_locked(&file, LOCK_JOURNAL_WRITER, 1) &&
                      !pcc_is_locked(&file, LOCK_JOURNAL_FOLDING, 1);
        pcc_close(&file);
    }
    notice_move(found);
    return found;
}

bool journal_refresh(struct found_journal *found)
{
    const struct journal *journal = &found->fold.journal;
    return !journal->header->baseline || journal->folded || !map_journal(found);
}

struct bytes journal_counts(const struct found_journal *found, uint32_t index, uint64_t *baseline,
                            uint32_t peak)
{
    struct journal journal = found->fold.journal;
    journal.folded = baseline;
    struct gcda_writer writer = {0};
    do {
        writer.capacity = writer.size + writer.size / 4;
        writer.data = arena_allocate(writer.capacity, 1);
        pcc_journal_write_unit(&writer, &journal, index, NULL, peak);
    } while (writer.size > writer.capacity);
    return (struct bytes){writer.data, writer.size};
}

struct attempt {
    struct found_journal found;
    const char *failure; /* the first */
};

static const char *locate_for_fold(const struct fold *fold, const char *path)
{
    return journal_locate((const struct found_journal *)fold, path);
}

static const char *object_to(const struct fold *fold, const struct journal_unit *unit,
                             bool conflict)
{
    return journal_objection((const struct found_journal *)fold, unit, conflict);
}

static void complain(const struct fold *fold, const char *path, const char *problem, int error,
                     bool kept)
{
    struct attempt *attempt = (struct attempt *)fold;
    const char *text = text_format("%s: %s", path, reason_with_error(problem, error));
    if (!kept)
        warn("%s", text);
    else if (!attempt->failure)
        attempt->failure = text;
}

static enum orphan_state recover_one(struct attempt *attempt)
{
    struct found_journal *found = &attempt->found;
    const struct journal *journal = &found->fold.journal;
    struct orphan orphan;
    enum orphan_state state;
    for (int waited = 0;
         (state = pcc_orphan_take(&orphan, &found->fold, found->path)) == ORPHAN_BUSY &&
         waited < BUSY_WAIT_MILLISECONDS;
         waited++)
        pcc_sleep(1);
    if (state == ORPHAN_BUSY)
        attempt->failure = "another process is folding it, and seems to be stopped";
    if (state == ORPHAN_BAD)
        attempt->failure = reason_with_error(orphan.problem, orphan.error);
    if (state != ORPHAN_TAKEN)
        return state;
    notice_move(found);
    pcc_fold_notice_removal(&found->fold);
    bool folded = pcc_fold(&found->fold) == 0;
    for (uint32_t i = 0; i < journal->header->unit_count; i++)
        if (journal->states[i] & UNIT_COUNTED)
            list_add(
                &found->inventory->gcda_files,
                text_format("%s", journal_locate(found, journal->texts + journal->units[i].path)));
    int error = pcc_orphan_release(&orphan, folded ? found->path : NULL);
    if (error)
        attempt->failure = reason_with_error("it has been folded, but cannot be removed", error);
    return state;
}

void journals_recover(struct inventory *inventory, bool name_failures, struct recovery *recovery)
{
    struct list left = {0};
    for (size_t i = 0; i < inventory->journals.count; i++) {
        const char *path = inventory->journals.items[i];
        struct attempt attempt = {.found = {.fold = {.final = true,
                                                     .patience = BUSY_WAIT_MILLISECONDS,
                                                     .takes_risks = true,
                                                     locate_for_fold,
                                                     object_to,
                                                     complain},
                                            inventory,
                                            path}};
        enum orphan_state state = recover_one(&attempt);
        if (attempt.failure && name_failures)
            inventory_skip(inventory, path, attempt.failure);
        if (attempt.failure || state == ORPHAN_LIVE)
            list_add(&left, path);
        if (!attempt.failure && state != ORPHAN_GONE)
            list_add(state == ORPHAN_LIVE ? &recovery->live : &recovery->recovered, path);
    }
    inventory->journals = left;
}
