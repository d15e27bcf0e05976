#include "base/path.h"

#include "base/process.h"

#include <string.h>

const char *path_base(const char *path)
{
    const char *base = path;
    for (const char *at = path; *at; at++)
        if (strchr(host.folder_separators, *at))
            base = at + 1;
    return base;
}

const char *path_folder(const char *path)
{
    size_t length = (size_t)(path_base(path) - path);
    if (length == 0)
        return ".";
    return text_copy(path, length == 1 ? 1 : length - 1);
}

const char *path_extension(const char *path)
{
    const char *dot = strrchr(path_base(path), '.');
    return dot ? dot : "";
}

const char *path_join(const char *folder, const char *name)
{
    if (!*folder || text_matches_any(name, host.absolute_patterns))
        return name;
    return text_format("%s%s%s", folder, *path_base(folder) ? "/" : "", name);
}

const char *path_absolute(const char *path)
{
    if (text_matches_any(path, host.absolute_patterns))
        return path;
    while (text_starts(path, "./"))
        path += 1 + strspn(path + 1, "/");
    return path_join(process_folder(), path);
}

const char *path_tidy(const char *path)
{
    struct list parts = text_split(path, '/');
    size_t kept = 0;
    for (size_t i = 0; i < parts.count; i++) {
        if (text_equal(parts.items[i], "..") && kept && !text_equal(parts.items[kept - 1], ".."))
            kept--;
        else if (*parts.items[i] && !text_equal(parts.items[i], "."))
            parts.items[kept++] = parts.items[i];
    }
    parts.count = kept;
    return text_format("%s%s", *path == '/' ? "/" : "", list_join(parts, "/"));
}

const char *path_with_slashes(const char *path)
{
    return text_matches_any(path, "?:\\* ?:/* \\\\*") ? list_join(text_split(path, '\\'), "/")
                                                      : path;
}

const char *path_shared_folder(const char *folder, const char *path)
{
    size_t length = 0;
    for (size_t i = 0; path[i] && (!folder || folder[i] == path[i]); i++)
        if (path[i] == '/')
            length = i + 1;
    return text_copy(path, length);
}

const char *path_program_name(const char *path)
{
    char *name = text_lower(path_base(path));
    if (text_ends(name, ".exe"))
        name[strlen(name) - 4] = '\0';
    return name;
}

size_t path_shared_ending(const char *one, const char *other)
{
    size_t length = 0;
    for (size_t i = strlen(one), j = strlen(other); i && j && one[i - 1] == other[j - 1]; i--, j--)
        length++;
    return length;
}

const char *path_relative(const char *folder, const char *path)
{
    struct buffer way = {0};
    while (!text_starts(path, path_join(folder, ""))) {
        if (text_equal(folder, path_folder(folder)) || !strchr(folder, '/'))
            return path;
        folder = path_folder(folder);
        buffer_add_text(&way, "../");
    }
    buffer_add_text(&way, text_after(path, path_join(folder, "")));
    return buffer_text(&way);
}
