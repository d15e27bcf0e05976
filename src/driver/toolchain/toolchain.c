#include "driver/toolchain/toolchain.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "binary/archive.h"
#include "binary/bytes.h"
#include "driver/command/inputs.h"
#include "driver/storage/cache.h"
#include "driver/storage/embedded.h"
#include "format/signature.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

/* No calls to functions that the program may have replaced, or that its link may lack. */
#define RUNTIME_FLAGS                                                                              \
    "-std=gnu11 -O2 -w -fno-builtin -fno-strict-aliasing "                                         \
    "-fno-stack-protector -fno-common -fno-lto -U_FORTIFY_SOURCE -D_GNU_SOURCE "                   \
    "-D_FILE_OFFSET_BITS=64"

static void write_or_fail(const char *path, struct bytes content)
{
    if (!folder_make(path_folder(path), true) || !file_write(path, content))
        fail("cannot write %s: %s; set PROFCC_CACHE_DIR to another folder", path, strerror(errno));
}

/* C reserves names that start with two underscores, so no program has these. The sources do
 * without them, because they are a part of profcc-data too, which is a program like any other. */
static struct bytes with_reserved_names(struct bytes source)
{
    struct buffer result = {0};
    for (size_t at; (at = bytes_find(source, "pcc_")) < source.size;
         source = bytes_slice(source, at + 1, source.size - at - 1)) {
        bool starts_name = !at || (source.data[at - 1] != '_' && !isalnum(source.data[at - 1]));
        buffer_add(&result, source.data, at);
        buffer_add_text(&result, starts_name ? "__p" : "p");
    }
    buffer_add(&result, source.data, source.size);
    return buffer_bytes(&result);
}

static struct list compile_command(const struct facts *facts, const struct runtime_recipe *recipe)
{
    struct list command = compiler_command(recipe->builder);
    list_extend(&command, facts->job.header_flags);
    list_add_words(&command, RUNTIME_FLAGS);
    list_add_words(&command, facts->target.row->format == FORMAT_ELF ? "-fPIC -fvisibility=hidden"
                                                                     : "-ffreestanding");
    list_add(&command, text_format("-DPROFCC_PAGE_SIZE=%lu", facts->target.row->page_size));
    list_add(&command, text_format("-DPROFCC_COMPILER=\"%s\"", recipe->instrumenter));
    list_extend(&command, recipe->flags);
    return command;
}

struct member_sources {
    const char *name;
    struct list words;
};

/* The members of the recipe's archive, from runtime/sources.txt. */
static size_t list_members(const struct runtime_recipe *recipe, struct member_sources **members)
{
    enum {
        RUNTIME,
        SYSTEMS,
        MEMBER,
        FIRST_WORD
    };
    size_t count = 0;
    struct list lines =
        text_split((const char *)embedded_files[EMBEDDED_SOURCE_LIST].content.data, '\n');
    for (size_t i = 0; i < lines.count; i++) {
        struct list words = quote_split(lines.items[i], QUOTING_GNU);
        if (words.count <= FIRST_WORD ||
            !list_contains(text_split(words.items[RUNTIME], ','), recipe->format) ||
            !list_contains(text_split(words.items[SYSTEMS], ','), recipe->system))
            continue;
        if (!count || !text_equal((*members)[count - 1].name, words.items[MEMBER]))
            ARENA_PUSH(*members, count)->name = words.items[MEMBER];
        list_extend(&(*members)[count - 1].words,
                    (struct list){words.items + FIRST_WORD, words.count - FIRST_WORD});
    }
    return count;
}

static const char *object_path(const char *folder, size_t index)
{
    return text_format("%s/profcc%zu.o", folder, index);
}

static struct child start_member(const struct facts *facts, const struct runtime_recipe *recipe,
                                 const char *folder, size_t index, struct list sources)
{
    struct buffer unit = {0};
    for (size_t i = 0; i < sources.count; i++) {
        const char *word = sources.items[i];
        buffer_add_text(&unit,
                        strchr(word, '=')
                            ? text_format("#define %s\n", list_join(text_split(word, '='), " "))
                            : text_format("#include \"%s\"\n", word));
    }
    const char *source = text_format("%s/profcc%zu.c", folder, index);
    write_or_fail(source, buffer_bytes(&unit));

    struct list command = compile_command(facts, recipe);
    list_add(&command, text_format("-I%s/src", folder));
    list_add(&command, text_format("-I%s/include", folder));
    list_add_words(&command, "-x c -c -o");
    list_add(&command, object_path(folder, index));
    list_add(&command, source);
    return process_start(command, CAPTURE_BOTH);
}

/* The first member is most of the runtime, so the others are compiled in turn alongside it.
 * Returns how many there are, or 0 if one failed. */
static size_t compile_members(const struct facts *facts, const struct runtime_recipe *recipe,
                              const char *folder, struct buffer *output)
{
    struct member_sources *members = NULL;
    size_t count = list_members(recipe, &members);
    if (!count)
        return 0;
    struct child first = start_member(facts, recipe, folder, 0, members[0].words);
    bool compiled = true;
    for (size_t i = 1; i < count && compiled; i++)
        compiled =
            process_finish(start_member(facts, recipe, folder, i, members[i].words), output) == 0;
    struct buffer same_again = {0};
    return process_finish(first, compiled ? output : &same_again) == 0 && compiled ? count : 0;
}

static struct bytes build(const struct facts *facts, const struct runtime_recipe *recipe,
                          const char *folder)
{
    for (const struct embedded_file *file = embedded_files + EMBEDDED_FIRST_SOURCE; file->path;
         file++)
        write_or_fail(path_join(folder, file->path), with_reserved_names(file->content));
    struct buffer output = {0};
    size_t count = compile_members(facts, recipe, folder, &output);
    bool built = count != 0;
    struct archive archive = {0};
    for (size_t i = 0; i < count && built; i++) {
        struct member *member = ARENA_PUSH(archive.members, archive.count);
        member->name = path_base(object_path(folder, i));
        built = file_read(object_path(folder, i), SIZE_MAX / 4, &member->content);
    }
    folder_remove(folder);
    if (!built)
        fail("cannot compile profcc's runtime for %s. Are the target's C headers installed?\n%s",
             facts->target.triple.normal, buffer_text(&output));
    return archive_write(&archive);
}

static const char *make_runtime(const struct facts *facts, const struct runtime_recipe *recipe)
{
    uint64_t key = cache_key_list(recipe->builder->key, compile_command(facts, recipe));
    const char *path =
        cache_path(cache_key_text(key ^ embedded_digest, recipe->system), recipe->archive);
    if (cache_holds(path))
        return path;
    intptr_t lock = cache_lock(path);
    if (!cache_holds(path))
        cache_store(path, build(facts, recipe, text_format("%s.%s", path, process_unique_name())));
    file_unlock(lock);
    return path;
}

static struct linker find_linker(const struct facts *facts)
{
    return probe_linker(&facts->compiler, facts->job.linker_choice);
}

static const char *make_bitcode(const struct facts *facts, const char *name, const char *source)
{
    const char *path = cache_path(cache_key_text(facts->compiler.key, source), name);
    if (cache_holds(path))
        return path;
    struct list command = compiler_command(&facts->compiler);
    list_add_words(&command, "-w -c -emit-llvm -Xclang -disable-llvm-passes -o - -x ir");
    list_add(&command, cache_file("module.ll", source));
    struct buffer bitcode = {0};
    if (process_run(command, CAPTURE_OUTPUT, &bitcode) != 0 || !bitcode.size)
        fail("cannot compile %s for %s; -fprofile-update=single needs no such file", name,
             facts->target.triple.normal);
    cache_store(path, buffer_bytes(&bitcode));
    return path;
}

/* Bitcode keeps its names as plain bytes, so a name of the same length fits in place. */
static void rename_symbol(struct buffer *file, const char *name)
{
    struct bytes rest = buffer_bytes(file);
    for (size_t at; (at = bytes_find(rest, name)) < rest.size;
         rest = bytes_slice(rest, at + 1, rest.size - at - 1))
        ((unsigned char *)rest.data)[at + strlen(name) - 1] = '0';
}

static const char *input_path(const struct facts *facts, const char *word)
{
    return text_matches(word, "-l?*") ? inputs_find_library(&facts->job, word + 2) : word;
}

static const char *make_renamed_copy(const struct facts *facts, const char *word)
{
    const char *path = input_path(facts, word);
    struct bytes content;
    if (!path || !(input_file_traits(path) & INPUT_PLAIN_BITCODE) || !file_map(path, &content))
        return NULL;
    struct archive archive;
    struct member whole = {path, content};
    if (!archive_read(content, &archive))
        archive = (struct archive){&whole, 1, false, {0}};
    if (archive.thin)
        fail("the thin archive %s has LTO objects whose threads share counters, and this link has "
             "others whose threads do not; rebuild them all with this profcc and the same "
             "-fprofile-update",
             path);
    struct buffer copy = {0};
    buffer_add(&copy, content.data, content.size);
    for (size_t i = 0; i < archive.count; i++) {
        struct bytes member = archive.members[i].content;
        struct buffer part = {copy.data + (member.data - content.data), member.size, 0};
        if (input_traits(member, "") & INPUT_PLAIN_BITCODE) {
            rename_symbol(&part, PLAIN_COUNTER_BIAS);
            rename_symbol(&part, PLAIN_BITMAP_BIAS);
        }
    }
    file_unmap(content);
    return process_private_file(buffer_bytes(&copy));
}

/* With the runtime left in, a PGO object would find its calls there, and get two runtimes. */
static const char *make_copy_without_runtime(const struct facts *facts, const char *word)
{
    const char *path = input_path(facts, word);
    struct bytes content;
    if (!path || text_ends(path, ".rlib") || !file_map(path, &content))
        return NULL;
    struct archive archive = {0};
    struct archive rest = {0};
    archive_read(content, &archive);
    for (size_t i = 0; i < archive.count && !archive.thin; i++)
        if (!input_is_rust_runtime(archive.members[i].name))
            *ARENA_PUSH(rest.members, rest.count) = archive.members[i];
    bool is_due =
        rest.count && rest.count < archive.count && !(input_traits(content, "") & INPUT_BITCODE);
    const char *copy = is_due ? process_private_file(archive_write(&rest)) : NULL;
    file_unmap(content);
    return copy;
}

static const char *make_alias(const char *program, const char *name)
{
    const char *path = cache_path(cache_key_file(0, program), "linker");
    path = path_join(
        path,
        text_format("%s%s", name, text_ends(name, host.program_suffix) ? "" : host.program_suffix));
    if (!file_is_program(path) &&
        (!folder_make(path_folder(path), true) || !file_alias(program, path)) &&
        !file_is_program(path))
        fail("cannot make %s: %s; set PROFCC_CACHE_DIR to another folder", path, strerror(errno));
    return path;
}

const struct toolchain real_toolchain = {make_runtime, cache_file,        find_linker,
                                         make_bitcode, make_renamed_copy, make_copy_without_runtime,
                                         make_alias};
