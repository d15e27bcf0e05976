#include "tool/store/llvm/binaries.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "binary/bytes.h"
#include "binary/kept_programs.h"
#include "binary/macho.h"
#include "binary/object.h"
#include "format/profraw.h"
#include "tool/model/foreign.h"

#include <errno.h>
#include <string.h>

/* Without a build id, the functions' names and structures are all that there is to go by. */
static bool holds_build(struct bytes binary, const struct segment *sample)
{
    if (sample->build_id.size)
        return bytes_search(binary, sample->build_id) < binary.size;
    if (bytes_search(binary, sample->names) == binary.size)
        return false;
    for (size_t i = 0; i < segment_function_count(sample) && binary.size; i++) {
        size_t at = bytes_search(binary, segment_function_identity(sample, i));
        binary = bytes_slice(binary, at, binary.size - at);
    }
    return binary.size != 0;
}

static bool is_build_of(const char *path, const struct module *module)
{
    struct bytes binary;
    if (!file_map(path, &binary))
        return false;
    bool fits = !profile_has_magic(binary) && holds_build(binary, &module->sample);
    file_unmap(binary);
    return fits;
}

struct bytes binary_slice(struct bytes file, const struct module *module)
{
    if (macho_slice(file, 0).size == file.size)
        return file;
    size_t index = 0;
    while (macho_slice(file, index + 1).size &&
           !holds_build(macho_slice(file, index), &module->sample))
        index++;
    return macho_slice(file, index);
}

/* Binaries by the build id of each, and those that have none. */
struct named {
    struct map by_id;
    struct list others;
};

static struct named index_by_id(struct list paths, bool are_named)
{
    struct named named = {0};
    for (size_t i = 0; i < paths.count; i++) {
        struct bytes file;
        if (!file_map(paths.items[i], &file)) {
            if (are_named)
                fail("cannot read %s: %s", paths.items[i], strerror(errno));
            continue;
        }
        struct arena_mark mark = arena_mark();
        struct object object = object_read(file);
        struct bytes id = object_build_id(&object);
        arena_release(mark);
        void **place = id.size ? map_place(&named.by_id, id) : NULL;
        if (place && !*place)
            *place = (void *)paths.items[i];
        else
            list_add(&named.others, paths.items[i]);
        file_unmap(file);
    }
    return named;
}

/* Where the module ran, as far as this machine can tell; NULL if the profile does not say. */
static const char *place_of(const struct inventory *inventory, const struct module *module)
{
    if (!module->sample.module)
        return NULL;
    const char *path = path_with_slashes(module->sample.module);
    const char *mapped = path_map_apply(&inventory->options->path_map, path);
    return mapped ? mapped : path;
}

static const char *find_build(const struct inventory *inventory, const struct named *named,
                              const struct module *module)
{
    struct list candidates = {0};
    const char *place = place_of(inventory, module);
    const char *same_id = map_get(&named->by_id, module->sample.build_id);
    if (same_id)
        return same_id;
    list_extend(&candidates,
                module->sample.build_id.size ? named->others : inventory->options->binaries);
    if (place) {
        list_add(&candidates, place);
        list_add(&candidates, path_join(path_folder(module->pieces[0].path), path_base(place)));
        list_add(&candidates, path_base(place));
        list_add(&candidates,
                 kept_program_path(path_folder(module->pieces[0].path), module->sample.build_id));
    }
    for (size_t i = 0; i < candidates.count; i++)
        if (is_build_of(candidates.items[i], module))
            return candidates.items[i];
    return NULL;
}

static bool is_among(const char *path, const struct map *files)
{
    struct file_identity identity = file_identity(path);
    return map_get(files, KEY_OF(identity)) != NULL;
}

void binaries_give_up(const struct binaries *binaries, struct inventory *inventory,
                      const struct module *module, struct list *idle)
{
    const char *place = place_of(inventory, module);
    const char *reason = NULL;
    bool is_missing = false;
    if (place && foreign_is_probe(place))
        return;
    if (module->sample.version & PROFRAW_PGO) {
        reason = "it is a PGO profile, which has no coverage; 'profcc-data merge' takes it";
    } else if (!place || file_status(place).kind != FILE_REGULAR) {
        reason = place ? text_format("%s is gone; say where it is with --binary or --path-map, or "
                                     "run 'profcc-data clean' if it is built no more",
                                     place)
                       : "the profile does not name its program; give that with --binary";
        is_missing = true;
    } else {
        bool has_run = is_among(place, &binaries->files);
        reason = text_format("it is from an earlier build of %s; %s", place,
                             has_run ? "'profcc-data clean' removes it"
                                     : "run that again, or name the old build with --binary");
        is_missing = !has_run && !idle;
        if (!has_run && idle)
            list_add(idle, place);
    }
    for (size_t i = 0; i < module->piece_count; i++)
        (is_missing ? inventory_skip : inventory_pass_over)(inventory, module->pieces[i].path,
                                                            reason);
}

struct binaries binaries_find(struct inventory *inventory, struct modules modules,
                              struct list *others)
{
    struct list paths = inventory->options->binaries;
    struct named named = index_by_id(paths, true);
    struct named built = {0};
    bool has_index = false;
    struct map files = {0};
    const char **found = (const char **)arena_allocate(modules.count, sizeof *found);
    for (size_t i = 0; i < modules.count; i++) {
        found[i] = find_build(inventory, &named, &modules.items[i]);
        if (!found[i] && !has_index)
            built = index_by_id(*others, false);
        has_index |= !found[i];
        if (!found[i])
            found[i] = map_get(&built.by_id, modules.items[i].sample.build_id);
        struct file_identity identity = file_identity(found[i] ? found[i] : "");
        if (found[i])
            map_add(&files, KEY_OF(identity));
    }
    for (size_t i = 0; i < paths.count && modules.count; i++)
        if (!is_among(paths.items[i], &files))
            fail("%s wrote none of these profiles; if it has been rebuilt since, run it again",
                 paths.items[i]);
    for (size_t i = 0; i < modules.count; i++)
        if (modules.items[i].sample.version & PROFRAW_PGO)
            found[i] = NULL;
    struct list left = {0};
    for (size_t i = 0; i < others->count; i++)
        if (!is_among(others->items[i], &files))
            list_add(&left, others->items[i]);
    *others = left;
    map_free(&named.by_id);
    map_free(&built.by_id);
    return (struct binaries){found, files};
}
