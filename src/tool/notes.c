#include "tool/notes.h"

#include "base/file.h"
#include "base/path.h"
#include "binary/bytes.h"

#include <inttypes.h>
#include <string.h>

const char *notes_beside(const char *counts_path)
{
    size_t stem = strlen(counts_path) - strlen(path_extension(counts_path));
    return text_format("%.*s.gcno", (int)stem, counts_path);
}

bool notes_stamp(const char *path, uint32_t *stamp)
{
    struct bytes file;
    if (!file_map(path, &file))
        return false;
    bool big_endian = bytes_start_with(file, "gcno");
    bool are_notes = file.size >= 12 && (big_endian || bytes_start_with(file, "oncg"));
    *stamp = (uint32_t)bytes_number(file, 8, 4, big_endian);
    file_unmap(file);
    return are_notes;
}

static bool has_stamp(const char *path, uint32_t stamp)
{
    uint32_t found;
    return notes_stamp(path, &found) && found == stamp;
}

static const char *index_key(const char *path, uint32_t stamp)
{
    return text_format("%08" PRIx32 " %s/", stamp, path_base(path));
}

/* Sorted entries of a key and then a path. The empty one marks the index as made. */
static void make_index(struct inventory *inventory)
{
    struct list folders = text_split(".", ' ');
    struct list maps = inventory->arguments->values[OPTION_PATH_MAP];
    for (size_t i = 0; i < maps.count; i++)
        if (file_status(strchr(maps.items[i], '=') + 1).kind == FILE_FOLDER)
            list_add(&folders, strchr(maps.items[i], '=') + 1);
    list_extend(&inventory->notes, inventory_take(inventory->arguments, folders).notes);
    list_add(&inventory->notes_index, "");
    for (size_t i = 0; i < inventory->notes.count; i++) {
        const char *path = inventory->notes.items[i];
        uint32_t stamp;
        if (notes_stamp(path, &stamp))
            list_add(&inventory->notes_index, text_format("%s%s", index_key(path, stamp), path));
    }
    list_sort(&inventory->notes_index);
}

static size_t shared_ending(const char *one, const char *other)
{
    size_t length = 0;
    for (size_t i = strlen(one), j = strlen(other); i && j && one[i - 1] == other[j - 1]; i--, j--)
        length++;
    return length;
}

/* With -frandom-seed all stamps are equal, and the likeliest path has to decide. */
static const char *look_up(struct list index, const char *wanted, uint32_t stamp)
{
    const char *key = index_key(wanted, stamp);
    const char *best = NULL;
    for (size_t i = list_position(index, key); i < index.count && text_starts(index.items[i], key);
         i++) {
        const char *path = text_after(index.items[i], key);
        best = !best || shared_ending(path, wanted) > shared_ending(best, wanted) ? path : best;
    }
    return best;
}

const char *notes_find(struct inventory *inventory, const char *counts_path, uint32_t stamp)
{
    /* With -fprofile-dir, the name is the object's whole path, with "#" for each slash. */
    const char *beside = notes_beside(counts_path);
    const char *unmangled = list_join(text_split(beside, '#'), "/");
    if (has_stamp(beside, stamp))
        return beside;
    for (const char *rest = strchr(unmangled, '/'); rest; rest = strchr(rest + 1, '/')) {
        const char *mapped = arguments_map_path(inventory->arguments, rest);
        if (has_stamp(mapped ? mapped : rest, stamp))
            return mapped ? mapped : rest;
    }
    if (!inventory->notes_index.count)
        make_index(inventory);
    return look_up(inventory->notes_index, unmangled, stamp);
}
