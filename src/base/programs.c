#include "base/programs.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"

#include <stdlib.h>

static void add_if_program(struct list *found, const char *path)
{
    if (!text_ends(text_lower(path), host.program_suffix))
        path = text_format("%s%s", path, host.program_suffix);
    if (file_is_program(path))
        list_add(found, path);
}

struct list programs_find(const char *name)
{
    struct list found = {0};
    if (path_base(name) != name) {
        add_if_program(&found, name);
        return found;
    }
    const char *search = getenv("PATH");
    struct list folders = text_split(search ? search : "/usr/bin:/bin", host.search_separator);
    for (size_t i = 0; i < folders.count; i++)
        add_if_program(&found, path_join(*folders.items[i] ? folders.items[i] : ".", name));
    return found;
}
