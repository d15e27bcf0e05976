#include "tool/model/run_sets.h"

#include "base/heap.h"

#include <string.h>

static size_t set_bytes(const struct run_sets *sets)
{
    return (sets->capacity + 7) / 8;
}

void run_sets_add(struct run_sets *sets, const char *name, const struct coverage *run)
{
    for (size_t i = 0; i < run->count; i++) {
        const struct source *source =
            map_get(&sets->coverage->by_path, text_bytes(run->sources[i]->path));
        struct lines all = source ? source->lines : (struct lines){0};
        if (!all.count)
            continue;
        void **place = map_place(&sets->by_path, text_bytes(source->path));
        if (!*place)
            *place = memset(heap_resize(NULL, all.count, set_bytes(sets)), 0,
                            all.count * set_bytes(sets));
        struct lines own = run->sources[i]->lines;
        for (const struct line *line = own.items; line < own.items + own.count; line++) {
            const struct line *found = line->count ? source_line_at(source, line->line) : NULL;
            if (found)
                ((unsigned char *)*place)[(size_t)(found - all.items) * set_bytes(sets) +
                                          sets->count / 8] |=
                    (unsigned char)(1U << sets->count % 8);
        }
    }
    sets->names = (const char **)heap_grow((void *)sets->names, sets->count, sizeof(void *));
    sets->names[sets->count++] = heap_text(name);
}

struct bytes run_sets_of(const struct run_sets *sets, const struct source *source, size_t index)
{
    const unsigned char *all = map_get(&sets->by_path, text_bytes(source->path));
    return all ? (struct bytes){all + index * set_bytes(sets), set_bytes(sets)} : (struct bytes){0};
}
