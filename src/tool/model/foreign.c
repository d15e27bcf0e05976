#include "tool/model/foreign.h"

#include "base/file.h"
#include "base/path.h"
#include "binary/bytes.h"
#include "tool/model/short_path.h"

#include <string.h>

static bool exists(const char *folder, const char *name)
{
    return file_status(path_join(folder, name)).kind != FILE_MISSING;
}

bool foreign_is_probe(const char *path)
{
    return text_matches_any(text_format("/%s", short_path(path)),
                            "*/CMakeFiles/* */share/cmake*/Modules/* */meson-private/* "
                            "*/conftest */conftest.c* */conftest.exe");
}

static bool is_foreign_folder(const char *folder, bool is_rust)
{
    const char *name = path_base(folder);
    const char *parent = path_folder(folder);
    if (is_rust && text_matches_any(name, "tests examples benches"))
        return exists(parent, "Cargo.toml");
    if (text_equal(name, "out") && text_equal(path_base(path_folder(parent)), "build"))
        return exists(parent, "invoked.timestamp"); /* what a build script of cargo's generates */
    if (text_equal(path_base(parent), "subprojects"))
        return exists(folder, ".meson-subproject-wrap-hash.txt");
    if (text_equal(path_base(parent), "vendor"))
        return exists(folder, ".cargo-checksum.json");
    return text_matches_any(name, "vcpkg_installed .conan .conan2") ||
           (text_equal(path_base(parent), "_deps") && text_matches_any(name, "*-src *-build"));
}

/* The nearest manifest decides, since a crate may lie among the examples of another. */
const char *foreign_top(const char *path)
{
    bool is_rust = text_ends(path, ".rs");
    if (foreign_is_probe(path))
        return path;
    const char *top = NULL;
    for (const char *folder = path_folder(path), *below = "";
         !text_equal(folder, below) && !short_path_is_around(folder);
         below = folder, folder = path_folder(folder)) {
        if (is_foreign_folder(folder, is_rust))
            top = folder;
        is_rust = is_rust && !exists(folder, "Cargo.toml");
    }
    return top;
}

bool foreign_is_build_tool(const char *path)
{
    if (!text_ends(path, ".rs"))
        return false;
    for (const char *folder = path_folder(path), *below = ""; !text_equal(folder, below);
         below = folder, folder = path_folder(folder)) {
        struct bytes manifest;
        if (!file_map(path_join(folder, "Cargo.toml"), &manifest))
            continue;
        struct list words = text_split(bytes_field(manifest, 0, manifest.size), ' ');
        const char *settings = list_join(words, "");
        const char *name = path_relative(folder, path);
        file_unmap(manifest);
        return text_matches_any(name, "build.rs build/*") ||
               strstr(settings, text_format("\nbuild=\"%s\"", name)) ||
               text_matches_any(settings, "*\nproc-macro=true* *\nproc_macro=true*");
    }
    return false;
}
