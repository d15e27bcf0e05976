#include "driver/gcno_files.h"

#include "base/arena.h"
#include "base/map.h"
#include "base/path.h"
#include "binary/bytes.h"
#include "binary/gcno.h"
#include "driver/command/paths.h"

#include <stdio.h>
#include <string.h>

#define FILTERS "-fprofile-filter-files=* -fprofile-exclude-files=* -fprofile-list=*"

static const char *stem_of(const char *path)
{
    return text_copy(path, strlen(path) - strlen(path_extension(path)));
}

/* The name depends on the compiler, its version, and whether the command links. */
static struct list possible_paths(const struct job *job, const struct command *command)
{
    struct list paths = command_values(command, "-fprofile-note=");
    struct list prefixes = command_values(command, "-dumpdir");
    const char *output = job->output ? job->output : "a.out";
    list_add(&paths, text_format("%s.gcno", stem_of(output)));
    list_add(&prefixes, "");
    if (job->links) {
        list_add(&paths, text_format("%s.gcno", output));
        list_add(&prefixes, text_format("%s-", output));
        list_add(&prefixes, text_format("%s-", stem_of(output)));
    }
    for (size_t i = 0; i < prefixes.count; i++)
        for (size_t at = 0; at < job->sources.count; at++)
            list_add(&paths, text_format("%s%s.gcno", prefixes.items[i],
                                         stem_of(path_base(job->sources.items[at]))));
    return paths;
}

static struct source_list *read_sources(const char *path)
{
    struct bytes file;
    struct source_list *sources = arena_allocate(1, sizeof *sources);
    return file_read(path, GCOV_LARGEST_FILE, &file) && source_list_take(&file, sources) ? sources
                                                                                         : NULL;
}

struct gcno_files gcno_files_expect(const struct job *job, const struct command *command)
{
    struct gcno_files files = {.start = compile_start_take(job->sources)};
    struct list paths = possible_paths(job, command);
    for (size_t i = 0; i < paths.count; i++) {
        struct file_status status = file_status(paths.items[i]);
        *ARENA_PUSH(files.items, files.count) =
            (struct gcno_file){paths.items[i], status,
                               status.kind == FILE_REGULAR ? read_sources(paths.items[i]) : NULL};
    }
    return files;
}

struct listing {
    const struct command *command;
    const struct compile_start *start;
    struct map seen;
    struct source_list list;
};

static void add_source(struct listing *listing, const char *name)
{
    if (!map_add(&listing->seen, text_bytes(name)) || strstr(name, GCNO_SYSTEM_MARK) ||
        text_matches_any(name, "/usr/include/* /usr/lib/* */include/c++/*"))
        return;
    struct list paths = prefix_map_undo(listing->command, name);
    for (size_t i = 0; i < paths.count; i++) {
        struct listed_source source = {.name = name};
        if (!compiled_text_digest(listing->start, paths.items[i], &source.digest))
            continue;
        *ARENA_PUSH(listing->list.items, listing->list.count) = source;
        return;
    }
}

static void add_sources(struct listing *listing, const struct notes *notes)
{
    for (size_t i = 0; i < notes->count; i++) {
        const char *last = notes->functions[i].file;
        struct block_lines lines = notes_lines(&notes->functions[i]);
        add_source(listing, last);
        for (size_t at = 0; at < lines.count; at++) {
            if (!text_equal(lines.items[at].file, last))
                add_source(listing, lines.items[at].file);
            last = lines.items[at].file;
        }
    }
    map_free(&listing->seen);
}

static struct source_list describe_command(const struct facts *facts, const struct command *command)
{
    struct source_list list = {0};
    struct list folders = command_values(command, "-iquote");
    list_extend(&folders, command_values(command, "-I"));
    for (size_t i = 0; i < folders.count; i++)
        list_add(&list.include_folders, prefix_map_apply(command, folders.items[i]));
    for (size_t i = 0; i < command->count; i++) {
        const char *word = command->words[i].text;
        if (word && text_starts(word, "-O") && facts->compiler.family == FAMILY_GCC)
            list.is_optimised = !text_equal(word, "-O0");
        list.keeps_functions |= word && text_matches_any(word, "-fno-early-inlining -fno-inline");
        list.is_filtered |= word && text_matches_any(word, FILTERS);
    }
    return list;
}

static bool has_other_text(const struct source_list *old, const struct source_list *new)
{
    struct map places = {0};
    bool differs = false;
    for (size_t i = 0; i < old->count; i++)
        *map_place(&places, text_bytes(old->items[i].name)) = &old->items[i];
    for (size_t i = 0; i < new->count; i++) {
        const struct listed_source *earlier = map_get(&places, text_bytes(new->items[i].name));
        differs |= earlier && earlier->digest != new->items[i].digest;
    }
    map_free(&places);
    return differs;
}

/* From gcc 12 on, a run adds to the counts of an earlier text if that had the same flow graphs. */
static void drop_counts_of_other_text(const struct gcno_file *file, const struct source_list *new)
{
    if (file->sources && has_other_text(file->sources, new))
        remove(text_format("%s.gcda", stem_of(file->path)));
}

/* The file is replaced and not added to, since it may be a hard link into a compiler cache. */
void gcno_files_complete(struct gcno_files files, const struct facts *facts,
                         const struct command *command)
{
    compile_start_index(&files.start);
    for (const struct gcno_file *file = files.items; file < files.items + files.count; file++) {
        struct file_status status = file_status(file->path);
        struct bytes content;
        struct notes notes;
        if (status.kind != FILE_REGULAR ||
            (status.changed == file->status.changed && status.size == file->status.size) ||
            !file_read(file->path, GCOV_LARGEST_FILE, &content) || notes_read(content, &notes) ||
            notes.sources.is_present)
            continue;
        struct listing listing = {command, &files.start, {0}, describe_command(facts, command)};
        add_sources(&listing, &notes);
        struct bytes list = source_list_write(&listing.list);
        struct buffer whole = {0};
        buffer_add(&whole, content.data, content.size);
        buffer_add(&whole, list.data, list.size);
        file_publish(file->path, buffer_bytes(&whole));
        if (!job_has_pgo(&facts->job))
            drop_counts_of_other_text(file, &listing.list);
    }
    compile_start_free(&files.start);
}
