#include "tool/model/build.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"

enum {
    FITS_NO_TEXT = 2 /* for a source of which the build has several versions */
};

static struct bytes key_of(const char *folder, const char *name)
{
    return text_bytes(path_tidy(path_with_slashes(path_join(folder, name))));
}

uintptr_t build_digest_of(uint64_t md5)
{
    return (uintptr_t)md5 | 1;
}

struct build build_open(const char *path, const char *folder, const struct source_list *sources)
{
    struct build build = {.path = path, .time = file_status(path).modified};
    for (size_t i = 0; i < sources->count; i++) {
        struct arena_mark mark = arena_mark();
        void **place = map_place(&build.digests, key_of(folder, sources->items[i].name));
        uintptr_t digest = build_digest_of(sources->items[i].digest);
        *place = (void *)(*place && (uintptr_t)*place != digest ? FITS_NO_TEXT : digest);
        arena_release(mark);
    }
    return build;
}

void build_close(struct build *build)
{
    map_free(&build->digests);
}

uintptr_t build_digest(const struct build *build, const char *folder, const char *name)
{
    if (!build->digests.count)
        return 0;
    struct bytes key = key_of(folder, name);
    void *digest = map_get(&build->digests, key);
    const char *below =
        text_after((const char *)key.data, path_join(path_with_slashes(folder), ""));
    if (!digest && below)
        digest = map_get(&build->digests, text_bytes(below));
    return (uintptr_t)digest;
}
