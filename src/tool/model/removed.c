#include "tool/model/removed.h"

#include "base/file.h"
#include "base/path.h"
#include "tool/source/lexer.h"

#include <string.h>

/* make removes what it has generated from these on the way to an object. */
#define GENERATOR_INPUTS ".y .yy .l .ll .re .rl .check .pyx .m4 .in .*.in"

/* A folder that has one of these is still a part of the project, which has not moved as a whole. */
#define PROJECT_FILES "CMakeLists.txt meson.build Cargo.toml Makefile Makefile.am configure.ac"

bool source_was_removed(const char *path)
{
    struct list names = {0};
    if (file_status(path).kind != FILE_MISSING)
        return false;
    for (const char *below = path; !folder_list(path_folder(below), &names);
         below = path_folder(below))
        if (text_equal(below, path_folder(below)))
            return false;
    const char *base = path_base(path);
    const char *stem = text_copy(base, strlen(base) - strlen(path_extension(base)));
    bool is_in_project = false;
    for (size_t i = 0; i < names.count; i++) {
        const char *rest = text_after(names.items[i], stem);
        if (rest && text_matches_any(rest, GENERATOR_INPUTS))
            return false;
        is_in_project |=
            language_is_certain(names.items[i]) || text_matches_any(names.items[i], PROJECT_FILES);
    }
    return is_in_project;
}
