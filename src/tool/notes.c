#include "tool/notes.h"

#include "base/file.h"
#include "base/path.h"
#include "binary/bytes.h"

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

static void widen_search(struct inventory *inventory)
{
    struct list folders = text_split(".", ' ');
    struct list maps = inventory->arguments->values[OPTION_PATH_MAP];
    for (size_t i = 0; i < maps.count; i++)
        if (file_status(strchr(maps.items[i], '=') + 1).kind == FILE_FOLDER)
            list_add(&folders, strchr(maps.items[i], '=') + 1);
    list_extend(&inventory->notes, inventory_take(inventory->arguments, folders).notes);
    inventory->has_all_notes = true;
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
    if (!inventory->has_all_notes)
        widen_search(inventory);
    for (size_t i = 0; i < inventory->notes.count; i++) {
        const char *path = inventory->notes.items[i];
        if (text_ends(path, path_base(unmangled)) && has_stamp(path, stamp))
            return path;
    }
    return NULL;
}
