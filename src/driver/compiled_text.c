#include "driver/compiled_text.h"

#include "base/arena.h"
#include "base/file.h"
#include "binary/md5.h"
#include "binary/source_list.h"

struct compile_start compile_start_take(struct list sources)
{
    struct compile_start start = {.time = file_time_now(),
                                  .sources = sources,
                                  .modified = arena_allocate(sources.count, sizeof(uint64_t))};
    for (size_t i = 0; i < sources.count; i++)
        start.modified[i] = file_status(sources.items[i]).modified;
    return start;
}

void compile_start_index(struct compile_start *start)
{
    for (size_t i = 0; i < start->sources.count; i++) {
        struct file_identity identity = file_identity(start->sources.items[i]);
        *map_place(&start->by_file, KEY_OF(identity)) = &start->modified[i];
    }
}

void compile_start_free(struct compile_start *start)
{
    map_free(&start->by_file);
}

/* The clock is the second choice, since that of a file server may be ahead of it. */
static bool was_saved_since(const struct compile_start *start, const char *path)
{
    struct file_status status = file_status(path);
    struct file_identity identity = {status.device, status.inode};
    const uint64_t *before = map_get(&start->by_file, KEY_OF(identity));
    if (before)
        return status.modified != *before;
    return status.modified > start->time && status.modified <= file_time_now();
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
