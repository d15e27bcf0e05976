#include "tool/gcov/programs.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/programs.h"
#include "tool/system/subprocess.h"

/* Any gcov reads the files of any target, so a cross compiler's will do. */
static struct list every_gcov(void)
{
    struct list programs = programs_find("gcov");
    const char *search = process_variable("PATH");
    struct list folders = text_split(search ? search : "", host.search_separator);
    for (size_t i = 0; i < folders.count; i++) {
        struct list names = {0};
        folder_list(folders.items[i], &names);
        for (size_t j = 0; j < names.count; j++)
            if (text_matches(path_program_name(names.items[j]), "*-gcov"))
                list_add(&programs, path_join(folders.items[i], names.items[j]));
    }
    return programs;
}

const char *gcov_program(int major, bool is_needed)
{
    const char *path = program_named_by("GCOV");
    if (!path)
        path = program_numbered("gcov", major);
    if (!path)
        path = program_in_range(every_gcov(), major, major);
    if (!path && is_needed)
        fail("found no gcov for data from gcc %d; install it (Debian: gcc-%d), or set GCOV to its "
             "path",
             major, major);
    return path;
}
