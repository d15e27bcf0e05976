#include "driver/workshop.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "binary/archive.h"
#include "driver/cache.h"
#include "driver/embedded.h"

#include <errno.h>
#include <string.h>

/* No calls to helpers that the program may have replaced, or that its link may lack. */
#define RUNTIME_FLAGS                                                                              \
    "-std=gnu11 -O2 -w -fno-builtin -fno-strict-aliasing "                                         \
    "-fno-stack-protector -fno-common -fno-lto -U_FORTIFY_SOURCE -D_GNU_SOURCE "                   \
    "-D_FILE_OFFSET_BITS=64"

static void write_or_fail(const char *path, struct bytes content)
{
    if (!folder_make(path_folder(path), true) || !file_write(path, content))
        fail("cannot write %s: %s; set PROFCC_CACHE_DIR to another folder", path, strerror(errno));
}

static struct list compile_command(const struct facts *facts, const struct recipe *recipe)
{
    const struct compiler *compiler = &facts->compiler;
    struct list command = compiler_command(compiler);
    list_extend(&command, facts->job.header_flags);
    list_add_words(&command, RUNTIME_FLAGS);
    list_add_words(&command, facts->row->format == FORMAT_ELF ? "-fPIC -fvisibility=hidden"
                                                              : "-ffreestanding");
    list_add(&command, text_format("-DPROFCC_PAGE_SIZE=%lu", facts->row->page_size));
    list_add(&command, text_format("-DPROFCC_COMPILER=\"%s %s\"", family_names[compiler->family],
                                   compiler->version));
    list_extend(&command, recipe->flags);
    return command;
}

static const char *object_path(const char *folder, size_t index)
{
    return text_format("%s/profcc%zu.o", folder, index);
}

static struct child start_member(const struct facts *facts, const struct recipe *recipe,
                                 const char *folder, size_t index)
{
    struct list sources = text_split(recipe->members.items[index], ' ');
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

/* The first member is most of the runtime, so the others are compiled in turn alongside it. */
static bool compile_members(const struct facts *facts, const struct recipe *recipe,
                            const char *folder, struct buffer *output)
{
    struct child first = start_member(facts, recipe, folder, 0);
    bool compiled = true;
    for (size_t i = 1; i < recipe->members.count && compiled; i++)
        compiled = process_finish(start_member(facts, recipe, folder, i), output) == 0;
    struct buffer same_again = {0};
    return process_finish(first, compiled ? output : &same_again) == 0 && compiled;
}

static struct bytes build(const struct facts *facts, const struct recipe *recipe,
                          const char *folder)
{
    for (const struct embedded_file *file = embedded_files + 1; file->path; file++)
        write_or_fail(path_join(folder, file->path), file->content);
    struct buffer output = {0};
    bool built = compile_members(facts, recipe, folder, &output);
    struct archive archive = {0};
    for (size_t i = 0; i < recipe->members.count && built; i++) {
        struct member *member = ARENA_PUSH(archive.members, archive.count);
        member->name = path_base(object_path(folder, i));
        built = file_read(object_path(folder, i), SIZE_MAX / 4, &member->content);
    }
    folder_remove(folder);
    if (!built)
        fail("cannot compile profcc's runtime for %s. Are the target's C headers installed?\n%s",
             facts->triple.normal, buffer_text(&output));
    return archive_write(&archive);
}

static const char *make_runtime(const struct facts *facts, const struct recipe *recipe)
{
    uint64_t key = cache_key_list(facts->compiler.key, compile_command(facts, recipe));
    const char *path =
        cache_path(cache_key_list(key ^ embedded_digest, recipe->members), recipe->name);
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

const struct workshop real_workshop = {make_runtime, cache_file, find_linker};
