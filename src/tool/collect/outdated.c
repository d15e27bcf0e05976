#include "tool/collect/outdated.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/heap.h"
#include "binary/gcno.h"
#include "binary/md5.h"
#include "tool/model/coverage.h"
#include "tool/read/covmap/digests.h"

#include <stdlib.h>

struct search {
    struct coverage coverage; /* only to locate them */
    struct map seen;
    struct list found; /* on the heap */
};

static void add_build(struct search *search, const char *path, const char *folder,
                      struct source_list list)
{
    for (const struct listed_source *one = list.items; one < list.items + list.count; one++) {
        struct origin origin = {folder, one->name, &(struct build){.path = path}, OWN_SOURCE};
        struct bytes text;
        if (!map_add(&search->seen,
                     text_bytes(text_format("%llx %s/%s", (unsigned long long)one->digest,
                                            *one->name == '/' ? "" : folder, one->name))))
            continue;
        const char *source = coverage_locate(&search->coverage, &origin);
        if (!file_map(source, &text))
            continue;
        if (md5_prefix(text) != one->digest)
            *HEAP_PUSH(search->found.items, search->found.count) = heap_text(source);
        file_unmap(text);
    }
}

static void add_file(struct search *search, const char *path, bool is_gcno)
{
    struct bytes file;
    if (!file_map(path, &file))
        return;
    struct arena_mark mark = arena_mark();
    struct object object = is_gcno ? (struct object){0} : object_read(file);
    struct source_list list = {0};
    if (is_gcno)
        source_list_take(&(struct bytes){file.data, file.size}, &list);
    else if (object.linked)
        list = digests_read(&object);
    add_build(search, path, is_gcno ? notes_folder(file) : "", list);
    arena_release(mark);
    file_unmap(file);
}

struct list outdated_sources(const struct inventory *data)
{
    struct search search = {.coverage.selection.path_map = data->options->path_map};
    struct list paths = {0};
    for (size_t i = 0; i < data->gcno_files.count; i++)
        add_file(&search, data->gcno_files.items[i], true);
    for (size_t i = 0; i < data->built_files.count; i++)
        add_file(&search, data->built_files.items[i], false);
    for (size_t i = 0; i < search.found.count; i++) {
        list_add(&paths, text_format("%s", search.found.items[i]));
        free((void *)search.found.items[i]);
    }
    free((void *)search.found.items);
    map_free(&search.seen);
    return paths;
}
