#include "tool/store/llvm/programs.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/programs.h"
#include "format/versions.h"
#include "tool/system/subprocess.h"

#include <stdlib.h>

#define PROFDATA "llvm-profdata"

static const char *first_program(const char *name)
{
    struct list found = programs_find(name);
    return found.count ? found.items[0] : NULL;
}

/* 0 if the program names none. */
static int version_of(const char *path)
{
    struct buffer output = {0};
    process_run((struct list){(const char *[]){path, "--version", NULL}, 2}, CAPTURE_BOTH, &output);
    const char *number = text_field(buffer_text(&output), "version ", "\n");
    return number ? (int)strtol(number, NULL, 10) : 0;
}

/* llvm-profdata does not tell its version before LLVM 17, but the llvm-cov beside it does. */
static const char *find_unnumbered(int least, int most)
{
    struct list candidates = programs_find("llvm-cov");
    struct list compilers = programs_find("clang");
    for (size_t i = 0; i < compilers.count; i++)
        list_extend(&candidates, programs_find(path_join(
                                     path_folder(file_real_path(compilers.items[i])), "llvm-cov")));
    for (size_t i = 0; i < candidates.count; i++) {
        int version = version_of(candidates.items[i]);
        if (version >= least && version <= most)
            return first_program(path_join(path_folder(candidates.items[i]), PROFDATA));
    }
    return NULL;
}

/* Xcode keeps its tools off PATH, and numbers them in its own way, so their version tells nothing.
 */
static const char *find_in_xcode(void)
{
    struct list command = programs_find("xcrun");
    if (!command.count)
        return NULL;
    command = (struct list){(const char *[]){command.items[0], "--find", PROFDATA, NULL}, 3};
    struct outcome outcome = subprocess_try(command);
    return outcome.status ? NULL : text_field(buffer_text(&outcome.output), "", "\n");
}

/* rustup's component llvm-tools puts it beside the standard library, and not on PATH. */
static const char *find_in_sysroot(void)
{
    const char *rustc =
        first_program(process_variable("RUSTC") ? process_variable("RUSTC") : "rustc");
    if (!rustc)
        return NULL;
    struct outcome outcome =
        subprocess_try((struct list){(const char *[]){rustc, "--print", "target-libdir", NULL}, 3});
    const char *libraries = text_field(buffer_text(&outcome.output), "", "\r\n");
    return outcome.status ? NULL
                          : first_program(path_join(path_folder(libraries), "bin/" PROFDATA));
}

const char *profdata_program(int format, int major)
{
    const char *named = process_variable("LLVM_PROFDATA");
    const char *path = named ? first_program(named) : NULL;
    if (named && !path)
        fail("cannot find '%s', which LLVM_PROFDATA names", named);
    int least = major ? major : profraw_first_clang(format);
    int most = profraw_first_clang(format + 1) - 1;
    if (!path && major)
        path = first_program(text_format(PROFDATA "-%d", major));
    if (!path && major)
        path = find_unnumbered(major, major);
    for (int version = most; !path && version >= least; version--)
        path = first_program(text_format(PROFDATA "-%d", version));
    if (!path)
        path = find_unnumbered(least, most);
    if (!path)
        path = find_in_xcode();
    if (!path)
        path = find_in_sysroot();
    if (!path)
        fail("found no " PROFDATA
             " for profiles from LLVM %d; install it by 'apt install llvm-%d', or for Rust by "
             "'rustup component add llvm-tools', or set LLVM_PROFDATA to its path",
             least, least);
    return path;
}
