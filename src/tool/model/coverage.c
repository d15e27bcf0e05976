#include "tool/model/coverage.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/heap.h"
#include "base/path.h"
#include "binary/bytes.h"
#include "tool/model/short_path.h"
#include "tool/model/versions.h"

#include <stdlib.h>
#include <string.h>

static bool exists(const char *path)
{
    return file_status(path).kind != FILE_MISSING;
}

/* Looks in each folder above the built file, and then in the current one. */
static const char *search_near(const char *built, const char *relative)
{
    for (const char *folder = path_tidy(path_absolute(built));
         !text_equal(folder, path_folder(folder));) {
        folder = path_folder(folder);
        if (exists(path_join(folder, relative)))
            return path_join(folder, relative);
    }
    return exists(relative) ? relative : NULL;
}

/* -ffile-prefix-map=ROOT=. leaves a name that starts at ROOT and not at the compiler's folder, and
 * may make that folder relative too. */
static const char *locate(const struct path_map *map, const struct origin *origin)
{
    const char *name = path_with_slashes(origin->name);
    bool is_whole = text_matches_any(name, "/* ?:/*");
    const char *path = is_whole ? name : path_join(path_with_slashes(origin->folder), name);
    const char *found = path_map_apply(map, path_tidy(path));
    if (found || is_whole)
        return found ? found : path;
    if (text_matches_any(path, "/* ?:/*"))
        found = exists(path) ? path : NULL;
    else
        found = search_near(origin->build->path, path);
    if (!found && strchr(name, '/') && !text_starts(name, "../"))
        found = search_near(origin->build->path, name);
    return found ? found : path;
}

const char *coverage_locate(const struct coverage *coverage, const struct origin *origin)
{
    const char *path = path_absolute(locate(&coverage->selection.path_map, origin));
    return path_tidy(path_with_slashes(file_real_path(path)));
}

const char *coverage_path(const struct coverage *coverage, const char *path)
{
    return coverage->selection.root ? path_relative(coverage->selection.root, path) : path;
}

struct source *coverage_add(struct coverage *coverage, const char *path)
{
    void **place = map_place(&coverage->by_path, text_bytes(path));
    if (!*place) {
        struct file_status status = file_status(path);
        struct source source = {.path = heap_text(path),
                                .modified = status.modified,
                                .missing = status.kind == FILE_MISSING};
        *place = heap_copy(&source, sizeof source);
        coverage->sources = (struct source **)heap_grow((void *)coverage->sources, coverage->count,
                                                        sizeof(struct source *));
        coverage->sources[coverage->count++] = *place;
    }
    return *place;
}

/* A header that only some units take for the system's needs the counts of them all. */
static struct source *admit(struct coverage *coverage, const char *path,
                            const struct origin *origin)
{
    const struct filter *filter = &coverage->selection.filter;
    if (coverage->selection.only_paths.count)
        return list_search(coverage->selection.only_paths, path) ? coverage_add(coverage, path)
                                                                 : NULL;
    if (!filter_wants(filter, path, origin->kind == SYSTEM_HEADER) ||
        (coverage->selection.is_only_here && short_path(path) == path))
        return NULL;
    size_t known = coverage->count;
    struct source *source = coverage_add(coverage, path);
    source->is_only_system = (coverage->count > known || source->is_only_system) &&
                             !filter_wants(filter, path, origin->kind != OWN_SOURCE);
    return source;
}

struct source *coverage_source(struct coverage *coverage, const struct origin *origin)
{
    static struct source unwanted;
    struct arena_mark mark = arena_mark();
    const char *base = *origin->name == '/' ? "" : origin->folder;
    const char *key = text_format("%d%s\n%s\n%s", (int)origin->kind, origin->name, base,
                                  *origin->name == '/' || *base == '/' ? "" : origin->build->path);
    void **place = map_place(&coverage->by_origin, text_bytes(key));
    if (!*place) {
        const char *path = coverage_locate(coverage, origin);
        struct source *admitted = admit(coverage, path, origin);
        coverage->left_out += !admitted || admitted->is_only_system;
        *place = admitted ? admitted : &unwanted;
    }
    struct source *source = *place == &unwanted ? NULL : *place;
    uintptr_t digest = source ? build_digest(origin->build, origin->folder, origin->name) : 0;
    const struct map *expected = coverage->selection.digests;
    if (source && !coverage->selection.wants_only_hits)
        source = version_for(source, origin->build, digest);
    else if (digest && expected)
        source->changed |= digest != (uintptr_t)map_get(expected, text_bytes(source->path));
    if (source)
        source->is_compiled |= origin->build->time != UINT64_MAX;
    arena_release(mark);
    return source;
}

struct source *coverage_at(const struct coverage *coverage, const char *path)
{
    return map_get(&coverage->by_path, text_bytes(path));
}

void coverage_add_include_folder(struct coverage *coverage, const struct origin *origin)
{
    if (map_add(&coverage->include_folders, text_bytes(path_join(origin->folder, origin->name))))
        *HEAP_PUSH(coverage->include_list.items, coverage->include_list.count) =
            heap_text(coverage_locate(coverage, origin));
}

void coverage_add_runs(struct coverage *coverage, struct runs runs, bool is_program)
{
    if (is_program)
        runs_add(&coverage->of_programs, runs);
    runs_raise(&coverage->of_any_part, runs);
}

struct runs coverage_runs(const struct coverage *coverage)
{
    struct runs runs = coverage->of_programs;
    runs_raise(&runs, coverage->of_any_part);
    if (runs.uncorrected > runs.abrupt)
        runs.uncorrected = runs.abrupt;
    return runs;
}

size_t coverage_wrapped_counts(const struct coverage *coverage)
{
    size_t count = 0;
    for (size_t i = 0; i < coverage->count; i++)
        count += coverage->sources[i]->wrapped_counts;
    return count;
}

void coverage_free(struct coverage *coverage)
{
    for (size_t i = 0; i < coverage->count; i++) {
        struct source *source = coverage->sources[i];
        versions_resolve(source, NULL);
        source_empty(source);
        free((void *)source->path);
        free(source);
    }
    free((void *)coverage->sources);
    map_free(&coverage->by_path);
    map_free(&coverage->by_origin);
    map_free(&coverage->ends_by_text);
    map_free(&coverage->include_folders);
    for (size_t i = 0; i < coverage->include_list.count; i++)
        free((void *)coverage->include_list.items[i]);
    free((void *)coverage->include_list.items);
}

const struct source *coverage_find(const struct coverage *coverage, const char *name)
{
    const struct source *found = NULL;
    struct list paths = {0};
    for (size_t i = 0; i < coverage->count; i++) {
        const struct source *source = coverage->sources[i];
        if (file_is_same(source->path, name) || text_equal(source->path, name))
            return source;
        if (text_ends(source->path, text_format("/%s", name))) {
            found = source;
            list_add(&paths, short_path(source->path));
        }
    }
    if (paths.count > 1)
        fail("%s could mean any of %s", name, list_join(paths, ", "));
    return found;
}

void coverage_add_end(struct coverage *coverage, struct run_end end)
{
    struct buffer text = {0};
    buffer_add_text(&text, end.cause);
    for (const struct thread_end *thread = end.threads; thread < end.threads + end.thread_count;
         thread++)
        for (size_t i = 0; i < thread->count; i++)
            buffer_add_text(&text, text_format("\n%zu %s:%lu", i, thread->frames[i].path,
                                               (unsigned long)thread->frames[i].line));
    void **place = map_place(&coverage->ends_by_text, buffer_bytes(&text));
    if (*place) {
        coverage->ends[(uintptr_t)*place - 1].count += end.count;
    } else {
        *HEAP_PUSH(coverage->ends, coverage->end_count) = end;
        *place = (void *)(uintptr_t)coverage->end_count;
    }
}

static bool can_unwind(struct bytes file)
{
    static const char *const signs[] = {"_personality",      "__cxa_throw", "CxxFrameHandler",
                                        "CxxThrowException", "longjmp",     "setjmp"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (bytes_hold(file, signs[i]))
            return true;
    return false;
}

void coverage_add_unfollowed(struct coverage *coverage, const char *module)
{
    struct bytes file;
    for (size_t i = 0; i < coverage->unfollowed.count; i++)
        if (text_equal(coverage->unfollowed.items[i], module))
            return;
    if (!file_map(module, &file))
        return;
    if (can_unwind(file))
        *HEAP_PUSH(coverage->unfollowed.items, coverage->unfollowed.count) = heap_text(module);
    file_unmap(file);
}
