#include "tool/llvm/programs.h"

#include "base/file.h"
#include "base/path.h"
#include "base/programs.h"
#include "format/versions.h"
#include "tool/system/subprocess.h"

/* llvm-profdata does not tell its version before LLVM 17, but the llvm-cov beside it does. */
static const char *find_unnumbered(const char *name, int least, int most)
{
    struct list candidates = programs_find("llvm-cov");
    struct list compilers = programs_find("clang");
    for (size_t i = 0; i < compilers.count; i++)
        list_extend(&candidates, programs_find(path_join(
                                     path_folder(file_real_path(compilers.items[i])), "llvm-cov")));
    const char *found = program_in_range(candidates, least, most);
    struct list beside =
        found ? programs_find(path_join(path_folder(found), name)) : (struct list){0};
    return beside.count ? beside.items[0] : NULL;
}

/* Xcode keeps its tools off PATH, and numbers them in its own way, so their version tells nothing.
 */
static const char *find_in_xcode(const char *name)
{
    struct list command = programs_find("xcrun");
    if (!command.count)
        return NULL;
    command = (struct list){(const char *[]){command.items[0], "--find", name, NULL}, 3};
    struct outcome outcome = subprocess_try(command);
    return outcome.status ? NULL : text_field(buffer_text(&outcome.output), "", "\n");
}

const char *llvm_program(const char *name, int format, int major)
{
    const char *variable = text_equal(name, "llvm-cov") ? "LLVM_COV" : "LLVM_PROFDATA";
    const char *path = program_named_by(variable);
    int least = major ? major : profraw_first_clang(format);
    int most = profraw_first_clang(format + 1) - 1;
    if (!path && major)
        path = program_numbered(name, major);
    if (!path && major)
        path = find_unnumbered(name, major, major);
    for (int version = most; !path && version >= least; version--)
        path = program_numbered(name, version);
    if (!path)
        path = find_unnumbered(name, least, most);
    if (!path)
        path = find_in_xcode(name);
    if (!path)
        fail("found no %s for profiles from clang %d; install it (Debian: llvm-%d), or set %s to "
             "its path",
             name, least, least, variable);
    return path;
}
