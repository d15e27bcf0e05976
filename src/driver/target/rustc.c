#include "driver/target/rustc.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "driver/storage/cache.h"

#include <stdlib.h>

/* rustup's proxy stays the same file, whichever toolchain its settings and the folder choose. */
static uint64_t key_rustup(uint64_t key)
{
    const char *home = process_variable("RUSTUP_HOME");
    const char *user = process_variable(host.windows_quoting ? "USERPROFILE" : "HOME");
    if (!home)
        home = path_join(user ? user : "", ".rustup");
    key = cache_key_text(key, process_variable("RUSTUP_TOOLCHAIN"));
    key = cache_key_file(key, path_join(home, "settings.toml"));
    key = cache_key_file(key, path_join(home, "downloads"));
    for (const char *folder = process_folder(), *last = "";
         !text_equal(folder, last) && !text_equal(folder, ".");
         last = folder, folder = path_folder(folder)) {
        key = cache_key_file(key, path_join(folder, "rust-toolchain.toml"));
        key = cache_key_file(key, path_join(folder, "rust-toolchain"));
    }
    return key;
}

static const char *ask(const char *path, const char *toolchain, uint64_t key)
{
    const char *entry = cache_path(key, "rustc");
    struct list answer = cache_load_words(entry);
    if (answer.count)
        return answer.items[0];
    struct list command = {0};
    struct buffer output = {0};
    list_add(&command, path);
    if (toolchain)
        list_add(&command, toolchain);
    list_add(&command, "-vV");
    if (process_run(command, CAPTURE_BOTH, &output) != 0)
        return "";
    list_add(&answer, buffer_text(&output));
    cache_store_words(entry, answer);
    return answer.items[0];
}

struct compiler probe_rustc(const char *path, const char *toolchain, const char *target)
{
    uint64_t key = cache_key_text(cache_key_file(0, path_absolute(path)), toolchain);
    if (file_is_same(path,
                     path_join(path_folder(path), text_format("rustup%s", host.program_suffix))))
        key = key_rustup(key);
    const char *answer = ask(path, toolchain, key);
    const char *llvm = text_field(answer, "\nLLVM version: ", ".");
    struct compiler rustc = {.path = path,
                             .key = cache_key_text(cache_key_text(key, answer), target),
                             .family = FAMILY_RUSTC,
                             .major = llvm ? (int)strtol(llvm, NULL, 10) : 0,
                             .version = text_field(answer, "\nrelease: ", "-\r\n"),
                             .triple = target ? target : text_field(answer, "\nhost: ", "\r\n")};
    rustc.known = rustc.major && rustc.version && rustc.triple;
    return rustc;
}
