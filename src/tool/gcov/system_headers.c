#include "tool/gcov/system_headers.h"

#include "base/file.h"
#include "base/path.h"
#include "binary/bytes.h"
#include "format/gcda.h"

#include <string.h>

/* Each part of a pattern stands for one folder. One that starts with "**" may start anywhere. */
static const char *const standard_folders[] = {
    "/usr/include",
    "/usr/local/include",
    "/usr/*-linux-*/include",
    "/usr/share/mingw-w64/include",
    "**/lib*/gcc*/*-*/*/include*",
    "**/include/c++/?*",
    "**/*-w64-mingw32*/include",
    "**/sys*root*/usr/include",
    "**/*-*-*/libc/usr/include",
};

static bool fits_at(struct list parts, size_t start, struct list pattern)
{
    for (size_t i = 0; i < pattern.count; i++)
        if (start + i + 1 >= parts.count || !text_matches(parts.items[start + i], pattern.items[i]))
            return false;
    return true;
}

static bool is_in_folder(struct list parts, const char *folder)
{
    const char *floating = text_after(folder, "**/");
    struct list pattern = text_split(floating ? floating : folder, '/');
    for (size_t start = 0; start < (floating ? parts.count : 1); start++)
        if (fits_at(parts, start, pattern))
            return true;
    return false;
}

/* A path follows its length, whose last byte is 0 in a little-endian file. */
struct list system_headers_marked(const char *gcno)
{
    struct list marked = {0};
    struct bytes file;
    if (!file_map(gcno, &file))
        return marked;
    bool big_endian = bytes_start_with(file, "gcno");
    const char *last = "";
    for (size_t at = 0;
         (at += bytes_find(bytes_slice(file, at, file.size - at), GCNO_SYSTEM_MARK)) < file.size;
         at++) {
        size_t start = at;
        while (start && file.data[start - 1])
            start--;
        const char *path = bytes_string(file, start + big_endian);
        if (!text_equal(path, last))
            list_add(&marked, path_tidy(path));
        last = path;
    }
    file_unmap(file);
    list_sort(&marked);
    return marked;
}

enum source_kind system_headers_judge(const char *name, struct list marked)
{
    const char *path = path_tidy(path_with_slashes(name));
    struct list parts = text_split(path, '/');
    for (size_t i = 0; strstr(path, "/include") && i < COUNT_OF(standard_folders); i++)
        if (is_in_folder(parts, standard_folders[i]))
            return SYSTEM_HEADER;
    return list_search(marked, path) ? SYSTEM_HEADER_OF_UNIT : OWN_SOURCE;
}
