#include "tool/coverage.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"

#include <stdlib.h>
#include <string.h>

/* clang leaves system headers out by itself, and gcc does not. */
#define SYSTEM_HEADERS                                                                             \
    "/usr/include/* /usr/local/include/* /usr/*-*/include/* /usr/share/mingw-w64/* */lib/gcc/* "   \
    "*/include/c++/* */sysroot/usr/include/*"

const char *coverage_short_path(const char *path)
{
    const char *below = text_after(path, path_join(path_with_slashes(process_folder()), ""));
    return below ? below : path;
}

/* A relative pattern names a file or a folder, at any depth. */
static bool matches_one(struct list patterns, const char *path)
{
    for (size_t i = 0; i < patterns.count; i++) {
        const char *pattern = patterns.items[i];
        bool anchored = text_matches_any(pattern, host.absolute_patterns) ||
                        text_matches_any(pattern, ". .. ./* ../*");
        pattern = path_tidy(anchored ? file_real_path(path_absolute(pattern)) : pattern);
        const char *subject =
            text_format(anchored ? "%s/" : "/%s/", anchored ? path : coverage_short_path(path));
        if (text_matches(subject, path_join(text_format(anchored ? "%s" : "*/%s", pattern), "*")))
            return true;
    }
    return false;
}

struct source *coverage_add_source(struct coverage *coverage, const char *path)
{
    const struct arguments *arguments = coverage->arguments;
    path = path_with_slashes(path);
    const char *mapped = arguments_map_path(arguments, path_tidy(path));
    path = path_tidy(path_with_slashes(file_real_path(path_absolute(mapped ? mapped : path))));
    struct list includes = arguments->values[OPTION_INCLUDE];
    bool wanted =
        includes.count ? matches_one(includes, path) : !text_matches_any(path, SYSTEM_HEADERS);
    if (!wanted || matches_one(arguments->values[OPTION_EXCLUDE], path)) {
        coverage->left_out++;
        return NULL;
    }
    struct source *source = ARENA_PUSH(coverage->sources, coverage->count);
    source->path = path;
    return source;
}

void source_add(struct source *source, enum item_kind kind, struct item item)
{
    item.name = item.name ? item.name : "";
    *ARENA_PUSH(source->kinds[kind].items, source->kinds[kind].count) = item;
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
    return runs;
}

/* A function is known by its name alone, since builds may disagree about its first line. */
static int compare_items(const void *left, const void *right)
{
    const struct item *one = left;
    const struct item *other = right;
    if (*one->name || *other->name)
        return strcmp(one->name, other->name);
    if (one->line != other->line)
        return one->line < other->line ? -1 : 1;
    return (one->index > other->index) - (one->index < other->index);
}

static void settle_items(struct coverage *coverage, struct items *all)
{
    if (all->count)
        qsort(all->items, all->count, sizeof *all->items, compare_items);
    size_t kept = 0;
    for (size_t i = 0; i < all->count; i++) {
        struct item item = all->items[i];
        coverage->corrections += item.count >= WRAPPED_COUNT;
        item.count = item.count >= WRAPPED_COUNT ? 0 : item.count;
        if (kept && compare_items(&all->items[kept - 1], &item) == 0)
            all->items[kept - 1].count += item.count;
        else
            all->items[kept++] = item;
    }
    all->count = kept;
}

static int compare_sources(const void *left, const void *right)
{
    return strcmp(((const struct source *)left)->path, ((const struct source *)right)->path);
}

static void absorb(struct source *source, const struct source *more)
{
    for (enum item_kind kind = 0; kind < ITEM_KINDS; kind++)
        for (size_t i = 0; i < more->kinds[kind].count; i++)
            source_add(source, kind, more->kinds[kind].items[i]);
}

void coverage_settle(struct coverage *coverage)
{
    struct source *sources = coverage->sources;
    if (coverage->count)
        qsort(sources, coverage->count, sizeof *sources, compare_sources);
    size_t kept = 0;
    for (size_t i = 0; i < coverage->count; i++) {
        if (kept && text_equal(sources[kept - 1].path, sources[i].path))
            absorb(&sources[kept - 1], &sources[i]);
        else if (sources[i].kinds[ITEM_LINE].count)
            sources[kept++] = sources[i];
    }
    coverage->count = kept;
    for (size_t i = 0; i < kept; i++)
        for (enum item_kind kind = 0; kind < ITEM_KINDS; kind++)
            settle_items(coverage, &sources[i].kinds[kind]);
}

size_t items_covered(struct items items)
{
    size_t covered = 0;
    for (size_t i = 0; i < items.count; i++)
        covered += items.items[i].count != 0;
    return covered;
}
