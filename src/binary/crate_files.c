#include "binary/crate_files.h"

#include "base/file.h"
#include "base/path.h"

#include <string.h>

enum {
    LARGEST_LIST = 1 << 26
};

const char *crate_file(const char *path, const char *extension)
{
    const char *name = path_base(path);
    if (text_matches_any(name, "lib*.rlib lib*.so"))
        name += strlen("lib");
    int length = (int)(strlen(name) - strlen(path_extension(name)));
    return path_join(path_folder(path), text_format("%.*s%s", length, name, extension));
}

struct source_list crate_sources(const char *path)
{
    struct bytes file;
    struct source_list list;
    bool has_list = text_ends(path, ".rlib") &&
                    file_read(crate_file(path, CRATE_SOURCES_EXTENSION), LARGEST_LIST, &file) &&
                    source_list_take(&file, &list);
    return has_list ? list : (struct source_list){0};
}
