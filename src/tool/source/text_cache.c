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

static void copy_lines(struct cached_text *text, struct bytes file, bool keeps_text)
{
    struct arena_mark arena = arena_mark();
    text->lines = source_lines_read(file, text->lines.language);
    struct source_line *items = heap_resize(NULL, text->lines.count + 1, sizeof *items);
    unsigned char *code = text->code = heap_resize(NULL, file.size + 1, 1 + keeps_text);
    for (size_t line = 1; line <= text->lines.count; line++) {
        struct source_line own = text->lines.items[line];
        /* clang's columns count a byte-order mark. */
        size_t mark = line == 1 && text->lines.language == LANGUAGE_C
                          ? (size_t)(own.text.data - file.data)
                          : 0;
        bool names_header = own.kind == LINE_DIRECTIVE &&
                            text_starts(directive_at(&text->lines, (uint32_t)line), "include");
        unsigned char *copy = keeps_text ? code + file.size : code;
        memset(code, CODE_BLANK, mark);
        memset(copy, ' ', mark);
        memcpy(code + mark, own.code, own.text.size);
        if (keeps_text || names_header)
            memcpy(copy + mark, own.text.data, own.text.size);
        items[line] = (struct source_line){{copy, own.text.size + mark}, code, own.kind};
        code += items[line].text.size;
    }
    text->lines.items = items;
    arena_release(arena);
}

static struct cached_text *add_text(struct text_cache *cache, const char *path)
{
    struct cached_text text = {.lines.language = language_of(path)};
    cache->items =
        (struct cached_text **)heap_grow((void *)cache->items, cache->count, sizeof(void *));
    return cache->items[cache->count++] = *map_place(&cache->by_path, text_bytes(path)) =
               heap_copy(&text, sizeof text);
}

void text_cache_put(struct text_cache *cache, const char *path, struct bytes file)
{
    copy_lines(add_text(cache, path), file, cache->keeps_text);
}

const struct source_lines *text_cache_lines(struct text_cache *cache, const char *path)
{
    struct cached_text *text = map_get(&cache->by_path, text_bytes(path));
    struct bytes file;
    if (text)
        return &text->lines;
    text = add_text(cache, path);
    if (file_map(path, &file)) {
        copy_lines(text, file, cache->keeps_text);
        file_unmap(file);
    }
    return &text->lines;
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
