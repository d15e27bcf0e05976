#include "driver/command/rustc.h"

#include "base/file.h"
#include "base/path.h"

#include <string.h>

#define OPTIONS_WITH_VALUES                                                                        \
    "-A -C -D -F -L -W -Z -l -o --allow --cap-lints --cfg --check-cfg --codegen --color "          \
    "--crate-name --crate-type --deny --diagnostic-width --edition --emit --env-set "              \
    "--error-format --explain --extern --forbid --force-warn --json --out-dir --print "            \
    "--remap-path-prefix --remap-path-scope --sysroot --target --warn"

struct scan {
    struct rust_job job;
    bool is_query, is_test;
    const char *crate, *suffix, *folder;
    struct list outputs, crate_types;
};

struct list rust_expand(struct list arguments)
{
    struct list words = {0};
    for (size_t i = 0; i < arguments.count; i++) {
        const char *path = text_after(arguments.items[i], "@");
        struct bytes content;
        if (!path || file_status(path).kind != FILE_REGULAR ||
            !file_read(path, RESPONSE_MAX_BYTES, &content)) {
            list_add(&words, arguments.items[i]);
            continue;
        }
        struct list lines = text_split((const char *)content.data, '\n');
        for (size_t line = 0; line < lines.count; line++)
            list_add(&words, text_field(lines.items[line], "", "\r"));
    }
    return words;
}

static void read_codegen_option(struct scan *scan, const char *option)
{
    struct rust_job *job = &scan->job;
    const char *name = list_join(text_split(text_field(option, "", "="), '_'), "-");
    const char *value = strchr(option, '=') ? strchr(option, '=') + 1 : "";
    if (text_equal(name, "instrument-coverage"))
        job->coverage = text_matches_any(value, "n no off false 0") ? CHOICE_OFF : CHOICE_ON;
    else if (text_equal(name, "llvm-args"))
        list_extend(&job->llvm_options, text_split(value, ' '));
    else if (text_equal(name, "linker"))
        job->linker = value;
    else if (text_equal(name, "linker-flavor"))
        job->has_bare_linker = !text_matches_any(value, "gcc *-cc");
    else if (text_equal(name, "strip"))
        job->strips_debug = text_equal(value, "debuginfo");
    else if (text_equal(name, "extra-filename"))
        scan->suffix = value;
    job->generates_profile |= text_equal(name, "profile-generate");
    job->uses_profile |= text_equal(name, "profile-use");
    job->chooses_debug_level |= text_equal(name, "debuginfo");
    job->names_libraries |= text_starts(name, "link-arg");
    scan->is_query |= text_equal(name, "help");
}

static void read_option(struct scan *scan, const char *name, const char *value)
{
    if (text_matches_any(name, "-C --codegen"))
        read_codegen_option(scan, value);
    else if (text_equal(name, "--emit"))
        list_extend(&scan->outputs, text_split(value, ','));
    else if (text_equal(name, "--crate-type"))
        list_extend(&scan->crate_types, text_split(value, ','));
    else if (text_equal(name, "--crate-name"))
        scan->crate = value;
    else if (text_equal(name, "--out-dir"))
        scan->folder = value;
    else if (text_equal(name, "--target"))
        scan->job.target = value;
    else if (text_equal(name, "--print"))
        scan->is_query |= !text_matches_any(value, "link-args* native-static-libs*");
    scan->is_query |= text_equal(name, "--explain") ||
                      (text_matches_any(name, "-W -Z") && text_equal(value, "help"));
    scan->job.names_libraries |= text_matches_any(name, "--extern -l -L");
    scan->job.is_of_macros |= text_equal(name, "--extern") && text_equal(value, "proc_macro");
}

/* Returns how many words it took. */
static size_t read_words(struct scan *scan, const char *word, const char *next)
{
    if (*word != '-' || !word[1]) {
        if (*word)
            scan->job.input = word;
        return 1;
    }
    const char *name = text_copy(word, word[1] == '-' ? strcspn(word, "=") : 2);
    const char *rest = word + strlen(name);
    if (!text_matches_any(name, OPTIONS_WITH_VALUES)) {
        scan->is_query |= text_matches_any(word, "-V* -vV -h --help --version");
        scan->is_test |= text_equal(word, "--test");
        scan->job.chooses_debug_level |= text_equal(word, "-g");
        return 1;
    }
    if (*rest || next)
        read_option(scan, name, *rest ? rest + (word[1] == '-') : next);
    else
        scan->is_query = true;
    return *rest ? 1 : 2;
}

static void read_outputs(struct scan *scan)
{
    struct rust_job *job = &scan->job;
    job->compiles = job->links = !scan->outputs.count;
    for (size_t i = 0; i < scan->outputs.count; i++) {
        const char *output = scan->outputs.items[i];
        job->compiles |= !text_matches_any(output, "dep-info* metadata* mir*");
        job->links |= text_matches_any(output, "link link=*");
        if (text_starts(output, "dep-info="))
            job->dependency_file = text_after(output, "dep-info=");
        else if (text_equal(output, "dep-info") && scan->crate && scan->folder)
            job->dependency_file =
                path_join(scan->folder, text_format("%s%s.d", scan->crate, scan->suffix));
    }
    bool is_linked = scan->is_test || !scan->crate_types.count;
    for (size_t i = 0; i < scan->crate_types.count; i++)
        is_linked |= !text_matches_any(scan->crate_types.items[i], "lib rlib staticlib");
    job->compiles &= job->input && !scan->is_query;
    job->links &= job->compiles && is_linked;
}

struct rust_job rust_classify(struct list words)
{
    struct scan scan = {.suffix = ""};
    struct rust_job *job = &scan.job;
    if (words.count && *words.items[0] == '+')
        job->toolchain = words.items[0];
    for (size_t i = job->toolchain != NULL; i < words.count;)
        i += read_words(&scan, words.items[i], i + 1 < words.count ? words.items[i + 1] : NULL);
    read_outputs(&scan);
    job->is_build_tool =
        !scan.is_test && (list_contains(scan.crate_types, "proc-macro") ||
                          (scan.crate && text_starts(scan.crate, "build_script_")));
    job->has_bare_linker |= job->linker && text_matches_any(path_program_name(job->linker),
                                                            "ld ld.* *-ld *-ld.* lld *-lld mold");
    return *job;
}
