#include "driver/toolchain/linker_wrapper.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "binary/archive.h"
#include "driver/command/command.h"
#include "driver/command/options.h"
#include "driver/storage/cache.h"
#include "driver/toolchain/repair.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Options whose value is a file that is no input. */
#define OUTPUT_OPTIONS "-o --output --out-implib --output-def -Map --Map"

static const char *copies;

static void remove_copies(void)
{
    folder_remove(copies);
}

static struct bytes repair_archive(struct archive archive, struct bytes file, const char *path)
{
    bool changed = false;
    for (size_t i = 0; i < archive.count; i++) {
        struct member *member = &archive.members[i];
        if (archive.thin &&
            !file_read(path_join(path_folder(path), member->name), SIZE_MAX / 4, &member->content))
            return file; /* the linker will say what is missing */
        struct bytes repaired =
            repair_object(member->content, text_format("%s(%s)", path, member->name));
        changed |= repaired.data != member->content.data;
        *member = (struct member){path_base(member->name), repaired};
    }
    return changed ? archive_write(&archive) : file;
}

/* The path of a repaired copy, or NULL if the file needs none. Its base name stays the same. */
static const char *repair_file(const char *path, size_t number)
{
    const char *copy = text_format("%s/%zu/%s", copies, number, path_base(path));
    struct bytes file;
    if (!file_map(path, &file))
        return NULL;
    struct arena_mark mark = arena_mark();
    struct archive archive;
    struct bytes repaired = archive_read(file, &archive) ? repair_archive(archive, file, path)
                                                         : repair_object(file, path);
    bool changed = repaired.data != file.data;
    if (changed && (!folder_make(path_folder(copy), true) || !file_write(copy, repaired)))
        fail("cannot write %s: %s", copy, strerror(errno));
    arena_release(mark);
    file_unmap(file);
    return changed ? copy : NULL;
}

/* The file that GNU ld takes for -lNAME, in its order of search; NULL if it is not in `folders`. */
static const char *find_library(struct list folders, const char *name, bool is_static)
{
    static const char *const forms[][2] = {
        {"lib", ".dll.a"}, {"", ".dll.a"}, {"lib", ".a"}, {"", ".lib"}, {"lib", ".lib"}};
    for (size_t i = 0; i < folders.count; i++) {
        for (size_t form = is_static ? 2 : 0; form < COUNT_OF(forms); form++) {
            const char *file = *name == ':'
                                   ? name + 1
                                   : text_format("%s%s%s", forms[form][0], name, forms[form][1]);
            if (file_status(path_join(folders.items[i], file)).kind == FILE_REGULAR)
                return path_join(folders.items[i], file);
        }
    }
    return NULL;
}

/* Joins "-L DIR" and "-l NAME", and takes out our own option. */
static struct list plain_words(const struct command *command, const char **linker)
{
    struct list words = {0};
    for (size_t i = 0; i < command->count; i++) {
        const char *word = command->words[i].text;
        if (text_matches_any(word, "-L -l") && i + 1 < command->count)
            word = text_format("%s%s", word, command->words[++i].text);
        if (text_starts(word, LINKER_WRAPPER_OPTION))
            *linker = text_after(word, LINKER_WRAPPER_OPTION);
        else
            list_add(&words, word);
    }
    return words;
}

static void repair_inputs(struct list words)
{
    struct list folders = {0};
    for (size_t i = 0; i < words.count; i++)
        if (text_starts(words.items[i], "-L"))
            list_add(&folders, words.items[i] + 2);
    bool is_static = false;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        const char *path = *word == '-' ? NULL : word;
        if (text_matches_any(word, OUTPUT_OPTIONS))
            i++;
        else if (text_matches_any(word, "-Bstatic -static -dn -Bdynamic -dy"))
            is_static = !text_matches_any(word, "-Bdynamic -dy");
        else if (text_starts(word, "-l"))
            path = find_library(folders, word + 2, is_static);
        const char *copy = path ? repair_file(path, i) : NULL;
        if (copy)
            words.items[i] = copy;
    }
}

/* Whether clang is calling its linker: with the option, or with a long command in a file. */
static bool may_be_link(struct list arguments)
{
    for (size_t i = 0; i < arguments.count; i++)
        if (text_starts(arguments.items[i], LINKER_WRAPPER_OPTION) &&
            (i == 0 || !text_equal(arguments.items[i - 1], "-Xlinker")))
            return true;
    return arguments.count == 1 && text_matches(arguments.items[0], "@*response-*.txt");
}

_Noreturn void link_repaired(const char *linker, struct list link)
{
    copies = cache_path(0, process_unique_name());
    atexit(remove_copies);
    repair_inputs(link);
    const char *response = path_join(copies, "link.rsp");
    if (!folder_make(copies, true) ||
        !file_write(response, text_bytes(quote_join(link, QUOTING_GNU))))
        fail("cannot write %s: %s", response, strerror(errno));
    struct list real = {0};
    list_add(&real, linker);
    list_add(&real, text_format("@%s", response));
    int status = process_run(real, CAPTURE_NOTHING, &(struct buffer){0});
    if (status < 0)
        fail("cannot run %s: %s", linker, strerror(errno));
    exit(status);
}

void wrap_linker_if_asked(struct list words)
{
    struct list arguments = {words.items + 1, words.count - 1};
    if (!may_be_link(arguments))
        return;
    const char *error;
    const char *linker = NULL;
    struct command command = command_expand(arguments, QUOTING_GNU, &error);
    if (error)
        fail("%s", error);
    struct list link = plain_words(&command, &linker);
    if (!linker)
        return;

    link_repaired(linker, link);
}
