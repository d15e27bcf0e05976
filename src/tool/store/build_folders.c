#include "tool/store/build_folders.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "base/programs.h"
#include "binary/bytes.h"
#include "format/journal.h"

#include <string.h>

enum {
    MOST_WORDS = 1000
};

struct search {
    const char *current;
    struct map seen;
    struct list found;
};

static void add(struct search *search, const char *path)
{
    if (file_status(path).kind != FILE_MISSING &&
        !text_starts(path_join(file_real_path(path), ""), search->current) &&
        map_add(&search->seen, text_bytes(path)))
        list_add(&search->found, path);
}

/* CMake, Meson, Autoconf and cargo each leave a file at the top of a build folder. */
static const char *build_folder_around(const char *path)
{
    static const char *const marks[] = {"CMakeCache.txt", "meson-info", "config.status",
                                        ".fingerprint"};
    for (const char *below = ""; !text_equal(path, below); below = path, path = path_folder(path))
        for (size_t i = 0; i < COUNT_OF(marks); i++)
            if (file_status(path_join(path, marks[i])).kind != FILE_MISSING)
                return path;
    return NULL;
}

static void add_journals(struct search *search, const char *folder)
{
    struct list names;
    if (!map_add(&search->seen, text_bytes(text_format("%s/*", folder))) ||
        !folder_list(folder, &names))
        return;
    for (size_t i = 0; i < names.count; i++)
        if (text_matches(names.items[i], JOURNAL_PREFIX "*" JOURNAL_SUFFIX))
            add(search, path_join(folder, names.items[i]));
}

/* A program has the path of each of its .gcda files. */
static void add_units(struct search *search, const char *program)
{
    struct bytes file;
    if (!file_map(program, &file))
        return;
    struct bytes ending = {(const unsigned char *)".gcda", sizeof ".gcda"};
    for (struct bytes rest = file; bytes_search(rest, ending) < rest.size;) {
        size_t end = bytes_search(rest, ending);
        size_t start = end;
        while (start && rest.data[start - 1] >= ' ')
            start--;
        const char *path = strchr(bytes_field(rest, start, end + ending.size - start), '/');
        if (path) {
            add(search, path);
            add_journals(search, path_folder(path));
        }
        rest = bytes_slice(rest, end + ending.size, rest.size - end - ending.size);
    }
    file_unmap(file);
}

static void follow(struct search *search, const char *word)
{
    if (file_status(word).kind == FILE_MISSING)
        return;
    const char *path = path_tidy(path_with_slashes(file_real_path(path_absolute(word))));
    const char *folder = build_folder_around(path);
    if (folder)
        add(search, folder);
    else if (file_is_program(path))
        add_units(search, path);
}

/* A word may be an option with a value, or a command for a shell. */
struct list build_folders_of(struct list command)
{
    struct search search = {.current = path_join(file_real_path("."), "")};
    struct list programs = programs_find(command.items[0]);
    follow(&search, ".");
    if (programs.count)
        add_units(&search, programs.items[0]);
    for (size_t i = 0; i < command.count && i < MOST_WORDS; i++) {
        const char *rest = command.items[i];
        follow(&search, rest);
        for (size_t length; *rest; rest += length + (rest[length] != '\0')) {
            length = strcspn(rest, " \t\n=;&|()'\"");
            if (length && length < strlen(command.items[i]))
                follow(&search, text_copy(rest, length));
        }
    }
    map_free(&search.seen);
    return search.found;
}

struct list build_folders_around(struct list binaries)
{
    struct search search = {.current = path_join(file_real_path("."), "")};
    for (size_t i = 0; i < binaries.count; i++) {
        const char *path =
            binaries.items[i] ? file_real_path(path_absolute(binaries.items[i])) : search.current;
        const char *folder = text_starts(path, search.current)
                                 ? NULL
                                 : build_folder_around(path_tidy(path_with_slashes(path)));
        if (folder)
            add(&search, folder);
    }
    map_free(&search.seen);
    return search.found;
}
