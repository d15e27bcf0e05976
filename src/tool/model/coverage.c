#include "tool/model/coverage.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"

#include <stdlib.h>
#include <string.h>

struct source *coverage_add_source(struct coverage *coverage, const char *path, const char *built)
{
    path = path_with_slashes(path);
    const char *mapped = path_map_apply(&coverage->path_map, path_tidy(path));
    path = path_tidy(path_with_slashes(file_real_path(path_absolute(mapped ? mapped : path))));
    if (!filter_wants(&coverage->filter, path)) {
        coverage->left_out++;
        return NULL;
    }
    struct source *source = ARENA_PUSH(coverage->records, coverage->record_count);
    struct file_status status = file_status(path);
    source->path = path;
    source->missing = status.kind == FILE_MISSING;
    source->changed = status.modified > file_status(built).modified;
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

static void *resize(void *memory, size_t size)
{
    void *moved = realloc(memory, size + 1);
    if (!moved)
        fail("out of memory");
    return moved;
}

static const char *keep_text(const char *text)
{
    return *text ? memcpy(resize(NULL, strlen(text)), text, strlen(text) + 1) : "";
}

static void merge_items(struct coverage *coverage, struct items *known, struct items more)
{
    if (more.count)
        qsort(more.items, more.count, sizeof *more.items, compare_items);
    struct items sum = {resize(NULL, (known->count + more.count) * sizeof *sum.items), 0};
    size_t next = 0;
    for (size_t i = 0; i < more.count; i++) {
        struct item item = more.items[i];
        coverage->corrections += item.count >= WRAPPED_COUNT;
        item.count = item.count >= WRAPPED_COUNT ? 0 : item.count;
        while (next < known->count && compare_items(&known->items[next], &item) <= 0)
            sum.items[sum.count++] = known->items[next++];
        if (sum.count && compare_items(&sum.items[sum.count - 1], &item) == 0) {
            sum.items[sum.count - 1].count += item.count;
        } else {
            item.name = keep_text(item.name);
            sum.items[sum.count++] = item;
        }
    }
    while (next < known->count)
        sum.items[sum.count++] = known->items[next++];
    free(known->items);
    *known = sum;
}

static struct source *place_for(struct coverage *coverage, const char *path)
{
    struct list paths = {coverage->paths, coverage->count};
    size_t at = list_position(paths, path);
    if (list_search(paths, path))
        return &coverage->sources[at];
    size_t later = coverage->count++ - at;
    coverage->sources = resize(coverage->sources, coverage->count * sizeof *coverage->sources);
    coverage->paths = (const char **)resize((void *)coverage->paths, coverage->count * sizeof path);
    memmove(coverage->sources + at + 1, coverage->sources + at, later * sizeof *coverage->sources);
    memmove((void *)(coverage->paths + at + 1), (void *)(coverage->paths + at),
            later * sizeof path);
    coverage->paths[at] = keep_text(path);
    coverage->sources[at] = (struct source){.path = coverage->paths[at]};
    return &coverage->sources[at];
}

void coverage_commit(struct coverage *coverage)
{
    for (size_t i = 0; i < coverage->record_count; i++) {
        const struct source *record = &coverage->records[i];
        if (!record->kinds[ITEM_LINE].count)
            continue;
        struct source *source = place_for(coverage, record->path);
        source->missing |= record->missing;
        source->changed |= record->changed;
        for (enum item_kind kind = 0; kind < ITEM_KINDS; kind++)
            merge_items(coverage, &source->kinds[kind], record->kinds[kind]);
    }
    coverage->records = NULL;
    coverage->record_count = 0;
}

size_t items_covered(struct items items)
{
    size_t covered = 0;
    for (size_t i = 0; i < items.count; i++)
        covered += items.items[i].count != 0;
    return covered;
}
