#include "tool/collect/gcov/leftovers.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "binary/bytes.h"
#include "binary/gcno.h"
#include "binary/object.h"
#include "tool/model/removed.h"
#include "tool/source/lexer.h"

static bool is_gone_from_folder(const char *path)
{
    return file_status(path).kind == FILE_MISSING &&
           file_status(path_folder(path)).kind == FILE_FOLDER;
}

/* Most units have their source, which the list at the end of the file is enough to show. */
static bool has_lost_source(const struct coverage *coverage, const char *gcno, struct bytes file,
                            bool (*is_lost)(const char *path))
{
    struct source_list list;
    const char *folder = notes_folder(file);
    source_list_take(&file, &list);
    for (size_t i = 0; i < list.count; i++) {
        struct origin origin = {folder, list.items[i].name, &(struct build){.path = gcno},
                                OWN_SOURCE};
        if (!language_is_compiled_alone(origin.name) ||
            file_status(path_join(folder, origin.name)).kind != FILE_MISSING)
            continue;
        if (is_lost(coverage_locate(coverage, &origin)))
            return true;
    }
    return false;
}

static bool is_unlinked(struct list built_files, const char *gcda)
{
    bool has_program = false;
    bool is_linked = false;
    for (size_t i = 0; i < built_files.count && !is_linked; i++) {
        struct bytes file;
        if (!file_map(built_files.items[i], &file))
            continue;
        if (object_read(file).linked && bytes_hold(file, ".gcda")) {
            has_program = true;
            is_linked = bytes_hold(file, text_format("/%s", path_base(gcda)));
        }
        file_unmap(file);
    }
    return has_program && !is_linked;
}

bool leftover_is_unit(const struct report_data *report, const char *gcda, const char *gcno)
{
    struct bytes file;
    if (report->coverage.selection.wants_only_hits || !file_map(gcno, &file))
        return false;
    struct arena_mark mark = arena_mark();
    bool is_leftover = has_lost_source(&report->coverage, gcno, file, is_gone_from_folder) &&
                       is_unlinked(report->data->built_files, gcda);
    arena_release(mark);
    file_unmap(file);
    return is_leftover;
}

bool leftover_is_idle(const struct coverage *coverage, const char *gcno)
{
    struct bytes file;
    if (!file_map(gcno, &file))
        return false;
    struct arena_mark mark = arena_mark();
    bool is_leftover = has_lost_source(coverage, gcno, file, source_was_removed);
    arena_release(mark);
    file_unmap(file);
    return is_leftover;
}
