#include "tool/store/gcov/gcno.h"

#include "base/file.h"
#include "base/path.h"
#include "binary/bytes.h"
#include "format/gcda.h"

#include <inttypes.h>
#include <string.h>

const char *gcno_beside(const char *gcda_path)
{
    size_t stem = strlen(gcda_path) - strlen(path_extension(gcda_path));
    return text_format("%.*s.gcno", (int)stem, gcda_path);
}

bool gcno_stamp(const char *path, uint32_t *stamp)
{
    struct bytes file;
    if (!file_map(path, &file))
        return false;
    bool big_endian = bytes_start_with(file, "gcno");
    bool is_gcno = file.size >= 12 && (big_endian || bytes_start_with(file, "oncg"));
    *stamp = (uint32_t)bytes_number(file, 8, 4, big_endian);
    file_unmap(file);
    return is_gcno;
}

static bool has_stamp(const char *path, const uint32_t *stamp)
{
    uint32_t found;
    return gcno_stamp(path, &found) && (!stamp || found == *stamp);
}

static const char *unmangled(const char *path)
{
    return list_join(text_split(path, '#'), "/");
}

static const char *index_key(const char *path, uint32_t stamp)
{
    return text_format("%08" PRIx32 " %s/", stamp, path_base(path));
}

/* Sorted entries of a key and then a path. The empty one marks the index as made. */
static void make_index(struct inventory *inventory)
{
    struct list folders = text_split(".", ' ');
    const struct path_map *map = &inventory->options->path_map;
    for (size_t i = 0; i < map->count; i++)
        if (file_status(map->rules[i].new).kind == FILE_FOLDER)
            list_add(&folders, map->rules[i].new);
    list_extend(&inventory->gcno_files,
                inventory->other_gcno_files.count
                    ? inventory->other_gcno_files
                    : inventory_take(inventory->options, folders).gcno_files);
    list_add(&inventory->gcno_index, "");
    for (size_t i = 0; i < inventory->gcno_files.count; i++) {
        const char *path = inventory->gcno_files.items[i];
        uint32_t stamp;
        if (gcno_stamp(path, &stamp))
            list_add(&inventory->gcno_index, text_format("%s%s", index_key(path, stamp), path));
    }
    list_sort(&inventory->gcno_index);
}

/* With -frandom-seed all stamps are equal, and the likeliest path has to decide. */
static const char *look_up(struct list index, const char *wanted, uint32_t stamp)
{
    const char *key = index_key(wanted, stamp);
    const char *best = NULL;
    for (size_t i = list_position(index, key); i < index.count && text_starts(index.items[i], key);
         i++) {
        const char *path = text_after(index.items[i], key);
        if (!best || path_shared_ending(path, wanted) > path_shared_ending(best, wanted))
            best = path;
    }
    return best;
}

/* `stamp` is NULL for any. With -fprofile-dir, the name is the object's whole path, with "#" for
 * each slash. */
static const char *find_in_place(const struct inventory *inventory, const char *gcda_path,
                                 const uint32_t *stamp)
{
    const char *beside = gcno_beside(gcda_path);
    if (has_stamp(beside, stamp))
        return beside;
    for (const char *rest = strchr(unmangled(beside), '/'); rest; rest = strchr(rest + 1, '/')) {
        const char *mapped = path_map_apply(&inventory->options->path_map, rest);
        if (has_stamp(mapped ? mapped : rest, stamp))
            return mapped ? mapped : rest;
    }
    return NULL;
}

const char *gcno_find(struct inventory *inventory, const char *gcda_path, uint32_t stamp)
{
    const char *found = find_in_place(inventory, gcda_path, &stamp);
    if (found)
        return found;
    if (!inventory->gcno_index.count)
        make_index(inventory);
    return look_up(inventory->gcno_index, unmangled(gcno_beside(gcda_path)), stamp);
}

const char *gcno_of_later_build(const struct inventory *inventory, const char *gcda_path)
{
    return find_in_place(inventory, gcda_path, NULL);
}
