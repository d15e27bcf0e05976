#include "tool/store/llvm/artefacts.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/heap.h"
#include "binary/archive.h"
#include "binary/macho.h"

#include <string.h>

struct artefact {
    bool known;
    uint64_t *references;
    size_t count;
};

static bool wants(const struct artefact_visit *visit, uint64_t reference)
{
    return (visit->units && map_get(visit->units, KEY_OF(reference))) ||
           (visit->known_units && !map_get(visit->known_units, KEY_OF(reference)));
}

static bool is_new_name(const void *known, uint64_t hash)
{
    return !map_get(known, KEY_OF(hash));
}

static void visit_object(struct artefact *artefact, struct artefact_visit *visit, const char *path,
                         struct bytes file)
{
    struct arena_mark mark = arena_mark();
    struct mapping mapping;
    bool whole = !mapping_open(file, &mapping);
    bool wanted = mapping.is_unreadable && visit->known_units;
    for (size_t i = 0; i < mapping.unit_count; i++) {
        wanted |= wants(visit, mapping.units[i].reference);
        if (!artefact->known)
            *HEAP_PUSH(artefact->references, artefact->count) = mapping.units[i].reference;
    }
    if (whole && !wanted && visit->known_names)
        wanted = mapping_has_function(&mapping, is_new_name, visit->known_names);
    if (wanted && whole && !mapping_read_functions(&mapping))
        visit->visit(visit->context, path, &mapping);
    else if (wanted)
        visit->damaged = path;
    arena_release(mark);
}

static void visit_file(struct artefact *artefact, struct artefact_visit *visit, const char *path)
{
    struct bytes file;
    if (!file_map(path, &file))
        return;
    struct arena_mark mark = arena_mark();
    struct archive archive = {0};
    if (!archive_read(macho_slice(file, 0), &archive))
        visit_object(artefact, visit, path, macho_slice(file, 0));
    for (size_t i = 0; i < archive.count; i++)
        visit_object(artefact, visit, path, archive.members[i].content);
    arena_release(mark);
    file_unmap(file);
}

void artefacts_visit(struct artefacts *artefacts, struct artefact_visit *visit)
{
    size_t count = artefacts->paths.count;
    if (!artefacts->items)
        artefacts->items = memset(heap_resize(NULL, count, sizeof *artefacts->items), 0,
                                  count * sizeof *artefacts->items);
    for (size_t i = 0; i < count; i++) {
        struct artefact *artefact = &artefacts->items[i];
        bool wanted = !artefact->known || (visit->known_names && artefact->count);
        for (size_t unit = 0; unit < artefact->count && !wanted; unit++)
            wanted = wants(visit, artefact->references[unit]);
        if (wanted)
            visit_file(artefact, visit, artefacts->paths.items[i]);
        artefact->known = true;
    }
}
