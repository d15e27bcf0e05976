#include "tool/model/includes.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/heap.h"
#include "base/path.h"
#include "tool/source/lexer.h"

#include <stdlib.h>
#include <string.h>

static const char several[] = "";

static void offer(struct map *map, const char *key, const char *value)
{
    void **place = map_place(map, text_bytes(key));
    *place = (void *)(*place ? several : value);
}

static void add_folder(struct includes *includes, const char *folder)
{
    struct list names;
    void **place = map_place(&includes->listed, text_bytes(folder));
    if (*place)
        return;
    *place = heap_text(folder);
    if (folder_list(folder, &names))
        for (size_t i = 0; i < names.count; i++)
            offer(&includes->by_entry, names.items[i], *place);
}

/* Headers often lie beside the folder that has all the compiled files. */
void includes_open(struct includes *includes)
{
    const struct coverage *coverage = includes->coverage;
    const char *top = NULL;
    for (size_t i = 0; i < coverage->count; i++) {
        const struct source *source = coverage->sources[i];
        if (source->is_only_system)
            continue;
        offer(&includes->by_name, path_base(source->path), source->path);
        if (language_is_compiled_alone(source->path))
            top = path_shared_folder(top, source->path);
    }
    includes->top = heap_text(top && *top ? path_join(path_folder(path_tidy(top)), "") : "");
    for (size_t i = 0; i < coverage->include_list.count; i++)
        if (includes_is_own(includes, path_join(coverage->include_list.items[i], "")))
            add_folder(includes, coverage->include_list.items[i]);
}

void includes_close(struct includes *includes)
{
    free((void *)includes->top);
    map_free(&includes->by_entry);
    map_free(&includes->by_name);
    map_free_values(&includes->listed);
}

bool includes_is_own(const struct includes *includes, const char *path)
{
    return short_path(path) != path ||
           (text_starts(path, includes->top) &&
            !text_matches_any(path, "/usr/include/* /usr/local/include/* /usr/lib/*"));
}

static const char *file_in(const char *folder, const char *name)
{
    const char *path = path_join(folder, name);
    return file_status(path).kind == FILE_REGULAR
               ? path_tidy(path_with_slashes(file_real_path(path)))
               : NULL;
}

/* clang's data has no folders of headers, but a header that it does have shows one. */
const char *includes_find(struct includes *includes, const char *includer, const char *directive)
{
    const char *start = directive + strlen("include");
    start += strspn(start, " \t");
    if (*start != '"' && *start != '<')
        return NULL;
    const char *name = text_field(start + 1, "", "\">");
    const char *beside = *start == '"' ? file_in(path_folder(includer), name) : NULL;
    if (beside)
        return beside;
    const char *known = map_get(&includes->by_name, text_bytes(path_base(name)));
    if (known && text_ends(known, text_format("/%s", name)) && includes_is_own(includes, known))
        add_folder(includes, text_copy(known, strlen(known) - strlen(name) - 1));
    const char *folder = map_get(&includes->by_entry, text_bytes(text_field(name, "", "/")));
    return folder && folder != several ? file_in(folder, name) : NULL;
}
