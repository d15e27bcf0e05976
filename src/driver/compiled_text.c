#include "driver/compiled_text.h"

#include "base/arena.h"
#include "base/file.h"
#include "binary/md5.h"
#include "binary/source_list.h"

struct compile_start compile_start_take(struct list sources)
{
    struct compile_start start = {file_time_now(), sources,
                                  arena_allocate(sources.count, sizeof(uint64_t))};
    for (size_t i = 0; i < sources.count; i++)
        start.modified[i] = file_status(sources.items[i]).modified;
    return start;
}

/* The clock is the second choice, since that of a file server may be ahead of it. */
static bool was_saved_since(const struct compile_start *start, const char *path)
{
    uint64_t modified = file_status(path).modified;
    for (size_t i = 0; i < start->sources.count; i++)
        if (file_is_same(start->sources.items[i], path))
            return modified != start->modified[i];
    return modified > start->time && modified <= file_time_now();
}

bool compiled_text_digest(const struct compile_start *start, const char *path, uint64_t *digest)
{
    struct bytes text;
    if (!file_map(path, &text))
        return false;
    *digest = md5_prefix(text);
    file_unmap(text);
    if (was_saved_since(start, path))
        *digest = DIGEST_OF_NO_TEXT;
    return true;
}
