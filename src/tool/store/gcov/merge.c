#include "tool/store/gcov/merge.h"

#include "base/file.h"
#include "base/path.h"
#include "tool/read/gcov/gcda.h"
#include "tool/store/gcov/units.h"
#include "tool/store/saved.h"
#include "tool/system/terminal.h"
#include "tool/system/writing.h"

#include <string.h>

enum {
    LONGEST_NAME = 255,
    PROGRESS_STEP = 500
};

static bool has_sibling(const char *path, const char *extension)
{
    int stem = (int)(strlen(path) - strlen(path_extension(path)));
    return file_status(text_format("%.*s%s", stem, path, extension)).kind == FILE_REGULAR;
}

/* What may be the .gcda's path as compiled in: its own, or if a named folder was a GCOV_PREFIX, the
 * rest below that. Unless the object shows which, both count, since gcc ignores a spare name. */
static struct list built_paths(const struct inventory *data, const char *path)
{
    struct list paths = {0};
    const char *base = path_base(path);
    bool in_place = has_sibling(path, ".o") || has_sibling(path, ".gcno");
    list_add(&paths, *base == '#' ? list_join(text_split(base, '#'), "/") : path);
    for (size_t i = 0; i < data->paths.count && !in_place; i++) {
        const char *rest = text_after(path, file_real_path(data->paths.items[i]));
        if (!rest || *rest != '/')
            continue;
        if (is_saved_folder(data->paths.items[i])) {
            bool is_second_name = rest + 1 == base;
            paths.items[0] = rest;
            return (struct list){paths.items, !is_second_name};
        }
        if (*base != '#' && rest + 1 != base && !list_contains(paths, rest))
            list_add(&paths, rest);
    }
    return paths;
}

/* In the folder of -fprofile-use=DIR, gcc looks for an object's whole path: as it is if the command
 * gave it so, and otherwise with "#" for each slash. Both are written. */
static void add_unit(struct inventory *data, const char *folder, const struct unit *unit)
{
    struct list paths = built_paths(data, unit->path);
    for (size_t i = 0; i < paths.count; i++) {
        const char *mapped = path_map_apply(&data->options->path_map, paths.items[i]);
        const char *built = mapped ? path_absolute(mapped) : paths.items[i];
        const char *mangled = list_join(text_split(built, '/'), "#");
        struct unit sum = {.path = text_format("%s/%s", folder, built)};
        if (unit_read_file(&sum) || !gcda_add(&sum.counts, unit->counts)) {
            inventory_skip(data, unit->path, "it is of another build than the others of its name");
            continue;
        }
        write_file(sum.path, sum.counts);
        if (strlen(mangled) <= LONGEST_NAME)
            write_file(path_join(folder, mangled), sum.counts);
    }
}

const char *gcov_merge(struct inventory *data, const char *output, bool strict)
{
    struct units units = units_read(data);
    const char *folder = saved_start(output, "merge");
    for (size_t i = 0; i < units.count; i++) {
        struct unit *unit = &units.items[i];
        add_unit(data, folder, unit);
        if (units.count >= PROGRESS_STEP && (i % PROGRESS_STEP == 0 || i + 1 == units.count))
            terminal_progress("Merging counts", i + 1, units.count);
    }
    inventory_require_usable(data, units.count != 0, strict);
    saved_publish(output);
    return output;
}
