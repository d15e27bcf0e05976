#include "driver/target/probe.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/programs.h"
#include "base/quote.h"
#include "driver/command/request.h"
#include "driver/storage/cache.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct list compiler_command(const struct compiler *compiler)
{
    struct list command = {0};
    list_add(&command, compiler->path);
    if (compiler->syntax == SYNTAX_CL) {
        list_add(&command, "--driver-mode=gcc");
        if (compiler->triple)
            list_add(&command, text_format("--target=%s", compiler->triple));
    }
    if (compiler->syntax == SYNTAX_GNU)
        list_extend(&command, compiler->target_flags);
    return command;
}

static uint64_t key_programs(uint64_t key, const char *name)
{
    struct list found = programs_find(name);
    for (size_t i = 0; i < found.count; i++)
        key = cache_key_file(key, found.items[i]);
    return key;
}

static uint64_t compiler_key(const struct compiler *compiler)
{
    static const char *const variables[] = {"CCC_OVERRIDE_OPTIONS",
                                            "CLANG_NO_DEFAULT_CONFIG",
                                            "GCC_EXEC_PREFIX",
                                            "COMPILER_PATH",
                                            "SDKROOT",
                                            "DEVELOPER_DIR",
                                            "CL",
                                            "_CL_"};
    uint64_t key = cache_key_text(compiler->syntax, PROFCC_VERSION);
    key = cache_key_file(key, path_absolute(compiler->path));
    key = cache_key_list(key, compiler->target_flags);
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        key = cache_key_text(key, process_variable(variables[i]));
#ifdef __APPLE__ /* /usr/bin/clang stays the same when another Xcode is chosen or installed */
    key = cache_key_file(key, "/var/db/xcode_select_link/usr/bin");
#endif
    /* Under ccache's name-alike links, the real compiler is further along PATH. */
    if (is_launcher_name(file_real_path(compiler->path)))
        key = key_programs(key, path_base(compiler->path));
    return key;
}

/* Both compilers translate the lines that we look for, so ask with no translations. A failure may
 * be a passing one, as for want of memory, so the question is put twice. */
static int run_untranslated(struct list command, struct buffer *output)
{
    const char *language = process_variable("LANGUAGE");
    language = text_format("%s", language ? language : "");
    process_set_variable("LANGUAGE", "C");
    int status = -1;
    for (int attempt = 0; attempt < 2 && status != 0; attempt++) {
        *output = (struct buffer){0};
        buffer_add_char(output, '\n');
        status = process_run(command, CAPTURE_BOTH, output);
    }
    int cause = errno;
    process_set_variable("LANGUAGE", language);
    errno = cause;
    return status;
}

static int macro_number(const char *macros, const char *name)
{
    const char *value = text_field(macros, text_format("#define %s ", name), "\r\n");
    return value ? (int)strtol(value, NULL, 10) : 0;
}

/* The version word that clang itself puts into PGO objects; its low half is the format. */
static int ask_raw_format(const struct compiler *compiler)
{
    struct list command = compiler_command(compiler);
    list_add_words(&command, "-w -fprofile-generate -S -emit-llvm -o - -x c -");
    struct buffer output = {0};
    run_untranslated(command, &output);
    const char *line = text_field(buffer_text(&output), "@__llvm_profile_raw_version = ", "\n");
    const char *number = line ? text_field(line, " i64 ", ",") : NULL;
    return number ? (int)(strtoull(number, NULL, 10) & 0xffff) : 0;
}

/* gcc names its default target even under -m32 or -m64. */
static const char *gcc_triple(const char *named, const char *macros)
{
    const char *rest = strchr(named, '-');
    if (rest && text_starts(named, "x86_64") && macro_number(macros, "__i386__"))
        return text_format("i386%s", rest);
    if (rest && text_matches(named, "i?86*") && macro_number(macros, "__x86_64__"))
        return text_format("x86_64%s", rest);
    return named;
}

static void read_answer(struct compiler *compiler, const char *answer)
{
    bool clang = macro_number(answer, "__clang__") != 0;
    const char *triple = text_field(answer, "\nTarget: ", "\r\n");
    compiler->family = clang ? FAMILY_CLANG : FAMILY_GCC;
    compiler->major = macro_number(answer, clang ? "__clang_major__" : "__GNUC__");
    compiler->known = compiler->major && triple;
    compiler->version =
        text_format("%d.%d.%d", compiler->major,
                    macro_number(answer, clang ? "__clang_minor__" : "__GNUC_MINOR__"),
                    macro_number(answer, clang ? "__clang_patchlevel__" : "__GNUC_PATCHLEVEL__"));
    if (!compiler->known) {
        compiler->triple = "unknown";
        return;
    }
    compiler->triple = clang ? triple : gcc_triple(triple, answer);
    compiler->raw_format = clang ? ask_raw_format(compiler) : 0;
    compiler->wide_atomics = macro_number(answer, "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_8") != 0;
}

static struct list configuration_files(const char *answer)
{
    static const char marker[] = "\nConfiguration file: ";
    struct list files = {0};
    for (const char *at = answer; (at = strstr(at, marker)); at++)
        list_add(&files, text_field(at, marker, "\r\n"));
    return files;
}

static const char *stamp_files(struct list files)
{
    uint64_t key = 0;
    for (size_t i = 0; i < files.count; i++)
        key = cache_key_file(key, files.items[i]);
    return text_format("%016" PRIx64, key);
}

/* The words of a cache entry. The paths of the configuration files come last. */
enum {
    KNOWN,
    FAMILY,
    VERSION,
    TRIPLE,
    RAW_FORMAT,
    ATOMICS,
    STAMP,
    FIRST_FILE
};

/* Only a whole answer is kept. */
static bool is_whole(const struct compiler *compiler)
{
    return compiler->known && (compiler->family != FAMILY_CLANG || compiler->raw_format);
}

static bool load(struct compiler *compiler, const char *path)
{
    struct list entry = cache_load_words(path);
    if (entry.count < FIRST_FILE)
        return false;
    struct list files = {entry.items + FIRST_FILE, entry.count - FIRST_FILE};
    if (!text_equal(stamp_files(files), entry.items[STAMP]))
        return false;
    compiler->known = text_equal(entry.items[KNOWN], "known");
    compiler->family = text_equal(entry.items[FAMILY], "gcc") ? FAMILY_GCC : FAMILY_CLANG;
    compiler->version = entry.items[VERSION];
    compiler->major = (int)strtol(compiler->version, NULL, 10);
    compiler->triple = entry.items[TRIPLE];
    compiler->raw_format = (int)strtol(entry.items[RAW_FORMAT], NULL, 10);
    compiler->wide_atomics = text_equal(entry.items[ATOMICS], "wide");
    if (is_whole(compiler))
        compiler->key = cache_key_list(compiler->key, entry);
    return is_whole(compiler);
}

static void store(struct compiler *compiler, const char *path, struct list files)
{
    const char *words[] = {[KNOWN] = compiler->known ? "known" : "unknown",
                           [FAMILY] = family_names[compiler->family],
                           [VERSION] = compiler->version,
                           [TRIPLE] = compiler->triple,
                           [RAW_FORMAT] = text_format("%d", compiler->raw_format),
                           [ATOMICS] = compiler->wide_atomics ? "wide" : "narrow",
                           [STAMP] = stamp_files(files)};
    struct list entry = {0};
    list_extend(&entry, (struct list){words, COUNT_OF(words)});
    list_extend(&entry, files);
    if (is_whole(compiler))
        cache_store_words(path, entry);
    compiler->key = cache_key_list(compiler->key, entry);
}

const char *probe_compiler(struct compiler *compiler)
{
    compiler->key = compiler_key(compiler);
    const char *path = cache_path(compiler->key, "compiler");
    if (load(compiler, path))
        return NULL;

    struct list command = {0};
    list_add(&command, compiler->path);
    list_extend(&command, compiler->target_flags);
    list_add_words(&command, compiler->syntax == SYNTAX_CL
                                 ? "--driver-mode=cl -w -v -E -Xclang -dM -TC -"
                                 : "-w -v -E -dM -x c -");
    struct buffer output = {0};
    int status = run_untranslated(command, &output);
    if (status < 0)
        return text_format("cannot run %s: %s", compiler->path, strerror(errno));
    if (status != 0)
        return text_format("%s failed when asked for its target:%s", compiler->path, output.data);
    read_answer(compiler, output.data);
    store(compiler, path, configuration_files(output.data));
    return NULL;
}

/* lld and mold both claim to be compatible with GNU ld, so look for them first. */
static enum linker_kind linker_kind(const char *answer)
{
    if (strstr(answer, "\nmold "))
        return LINKER_MOLD;
    if (strstr(answer, "LLD "))
        return LINKER_LLD;
    if (strstr(answer, "\nGNU gold "))
        return LINKER_GOLD;
    return strstr(answer, "\nGNU ld ") ? LINKER_BFD : LINKER_UNKNOWN;
}

struct linker probe_linker(const struct compiler *compiler, struct list choice)
{
    const char *path =
        cache_path(key_programs(cache_key_list(compiler->key, choice), "ld"), "linker");
    struct list answer = cache_load_words(path);
    if (!answer.count) {
        struct list command = compiler_command(compiler);
        list_extend(&command, choice);
        list_add_words(&command, "-v -Wl,--version");
        struct buffer output = {0};
        if (run_untranslated(command, &output) != 0)
            return (struct linker){.kind = LINKER_UNKNOWN};
        list_add(&answer, buffer_text(&output));
        if (linker_kind(answer.items[0]) != LINKER_UNKNOWN)
            cache_store_words(path, answer);
    }
    const char *text = answer.items[0];
    const char *command = strstr(text, "\n \"");
    return (struct linker){linker_kind(text),
                           command ? quote_split(command, QUOTING_GNU).items[0] : NULL};
}
