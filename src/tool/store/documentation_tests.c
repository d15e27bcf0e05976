#include "tool/store/documentation_tests.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/programs.h"
#include "binary/kept_programs.h"

#include <stdio.h>

static const char *find_wrapper(void)
{
    static const char *const variables[] = {"RUSTC_WORKSPACE_WRAPPER", "RUSTC_WRAPPER"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *name = process_variable(variables[i]);
        if (name && text_equal(path_program_name(name), "profcc") && programs_find(name).count)
            return path_absolute(programs_find(name).items[0]);
    }
    return NULL;
}

void documentation_tests_prepare(const char *profiles)
{
    const char *wrapper = find_wrapper();
    const char *folder = path_join(profiles, KEPT_PROGRAMS_FOLDER);
    const char *alias = text_format("%s/" RUSTDOC_ALIAS "%s", folder, host.program_suffix);
    const char *real = process_variable("RUSTDOC");
    if (!wrapper || !folder_make(folder, false))
        return;
    if (!file_is_same(alias, wrapper)) {
        remove(alias);
        file_alias(wrapper, alias);
    }
    if (!file_is_program(alias))
        return;
    if (!real || !text_equal(path_program_name(real), RUSTDOC_ALIAS))
        process_set_variable(RUSTDOC_VARIABLE, real ? real : "");
    process_set_variable("RUSTDOC", alias);
}

void documentation_tests_clean(struct cleaning *cleaning)
{
    struct list paths = cleaning->data.kept_programs;
    for (size_t i = 0; i < paths.count; i++)
        cleaning_remove(cleaning, paths.items[i]);
}
