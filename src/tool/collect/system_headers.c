#include "tool/collect/system_headers.h"

#include "base/path.h"
#include "base/process.h"
#include "format/gcda.h"

#include <string.h>

/* Each part of a pattern stands for one folder. One that starts with "**" may start anywhere. */
static const char *const standard_folders[] = {
    "/usr/include",
    "/usr/local/include",
    "/usr/*-linux-*/include",
    "/usr/share/mingw-w64/include",
    "**/lib*/gcc*/*-*/*/include*",
    "**/lib*/clang/?*/include",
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

/* Rust's equivalent are the standard library, and the crates that cargo has fetched. */
static bool is_rust_library(const char *name)
{
    const char *home = process_variable("CARGO_HOME");
    return text_matches_any(name,
                            "/rustc/* /rust/deps/* /usr/src/rustc-* */lib/rustlib/src/* "
                            "*/.cargo/git/checkouts/* */cargo/registry/* */registry/src/*.*-*/*") ||
           (home && text_starts(name, path_join(path_with_slashes(home), "git/checkouts/")));
}

enum source_kind system_headers_judge(const char *name)
{
    const char *path = path_tidy(path_with_slashes(name));
    if (text_ends(name, ".rs"))
        return is_rust_library(path) ? SYSTEM_HEADER : OWN_SOURCE;
    struct list parts = text_split(path, '/');
    for (size_t i = 0; strstr(path, "/include") && i < COUNT_OF(standard_folders); i++)
        if (is_in_folder(parts, standard_folders[i]))
            return SYSTEM_HEADER;
    return strstr(name, GCNO_SYSTEM_MARK) ? SYSTEM_HEADER_OF_UNIT : OWN_SOURCE;
}
