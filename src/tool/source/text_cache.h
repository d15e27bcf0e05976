/* The lines of sources, each read once however many functions ask for them. */
#ifndef TOOL_SOURCE_TEXT_CACHE_H
#define TOOL_SOURCE_TEXT_CACHE_H

#include "base/map.h"
#include "tool/source/source_lines.h"

/* On the heap. Starts zeroed. */
struct text_cache {
    bool keeps_text; /* as well as the code */
    struct map by_path;
    struct cached_text **items;
    size_t count;
};

/* Without `keeps_text`, a line's text is its code too, except that an #include keeps its name. A
 * file that cannot be read has no lines. */
const struct source_lines *text_cache_lines(struct text_cache *cache, const char *path);

/* Has the cache take that for the file's content. */
void text_cache_put(struct text_cache *cache, const char *path, struct bytes file);

/* NULL if it has not been read. */
const struct source_lines *text_cache_find(const struct text_cache *cache, const char *path);
void text_cache_free(struct text_cache *cache);

#endif
