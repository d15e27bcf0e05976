#include "tool/source/text_cache.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/heap.h"
#include "tool/source/conditionals.h"

#include <stdlib.h>
#include <string.h>

struct cached_text {
    struct source_lines lines;
    unsigned char *code;
};

static struct cached_text *read_text(const char *path)
{
    struct cached_text text = {.lines.language = language_of(path)};
    struct bytes file;
    struct arena_mark arena = arena_mark();
    if (!file_map(path, &file))
        return (struct cached_text *)heap_copy(&text, sizeof text);
    text.lines = source_lines_read(file, text.lines.language);
    struct source_line *items = heap_resize(NULL, text.lines.count + 1, sizeof *items);
    unsigned char *code = text.code = heap_resize(NULL, file.size + 1, 1);
    for (size_t line = 1; line <= text.lines.count; line++) {
        items[line] = text.lines.items[line];
        /* clang's columns count a byte-order mark. */
        size_t mark = line == 1 && text.lines.language == LANGUAGE_C
                          ? (size_t)(items[1].text.data - file.data)
                          : 0;
        memset(code, CODE_BLANK, mark);
        bool names_header = items[line].kind == LINE_DIRECTIVE &&
                            text_starts(directive_at(&text.lines, (uint32_t)line), "include");
        memcpy(code + mark, names_header ? items[line].text.data : items[line].code,
               items[line].text.size);
        items[line].text.size += mark;
        items[line].code = code;
        items[line].text.data = code;
        code += items[line].text.size;
    }
    text.lines.items = items;
    arena_release(arena);
    file_unmap(file);
    return (struct cached_text *)heap_copy(&text, sizeof text);
}

const struct source_lines *text_cache_lines(struct text_cache *cache, const char *path)
{
    void **place = map_place(&cache->by_path, text_bytes(path));
    if (!*place) {
        cache->items =
            (struct cached_text **)heap_grow((void *)cache->items, cache->count, sizeof(void *));
        cache->items[cache->count++] = *place = read_text(path);
    }
    return &((struct cached_text *)*place)->lines;
}

const struct source_lines *text_cache_find(const struct text_cache *cache, const char *path)
{
    const struct cached_text *text = map_get(&cache->by_path, text_bytes(path));
    return text ? &text->lines : NULL;
}

void text_cache_free(struct text_cache *cache)
{
    for (size_t i = 0; i < cache->count; i++) {
        free(cache->items[i]->lines.items);
        free(cache->items[i]->code);
        free(cache->items[i]);
    }
    free((void *)cache->items);
    map_free(&cache->by_path);
    *cache = (struct text_cache){0};
}
