#include "tool/llvm/binaries.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "binary/bytes.h"
#include "binary/object.h"
#include "format/profraw.h"
#include "format/sections.h"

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

static bool has_coverage_map(const char *path)
{
    struct bytes binary;
    if (!file_map(path, &binary))
        return false;
    struct object object = object_read(binary);
    bool has_map = !object.section_count; /* llvm-cov knows more formats */
    for (size_t i = 0; i < object.section_count; i++)
        has_map |= text_matches_any(object.sections[i].name,
                                    ELF_COVERAGE_UNITS " " COFF_COVERAGE_UNITS "*");
    file_unmap(binary);
    return has_map;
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

static const char *find_build(const struct inventory *inventory, const struct module *module)
{
    struct list candidates = {0};
    list_extend(&candidates, inventory->options->binaries);
    const char *place = place_of(inventory, module);
    if (place) {
        list_add(&candidates, place);
        list_add(&candidates, path_join(path_folder(module->pieces[0].path), path_base(place)));
        list_add(&candidates, path_base(place));
    }
    for (size_t i = 0; i < candidates.count; i++)
        if (is_build_of(candidates.items[i], module))
            return candidates.items[i];
    return NULL;
}

static bool is_among(const char *path, const char **binaries, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (binaries[i] && file_is_same(binaries[i], path))
            return true;
    return false;
}

static const char *why_unusable(const struct inventory *inventory, struct modules modules,
                                const char **binaries, size_t index)
{
    const struct module *module = &modules.items[index];
    const char *place = place_of(inventory, module);
    if (module->sample.version & PROFRAW_PGO)
        return "it is a PGO profile, which has no coverage; 'profcc-data merge' takes it";
    if (binaries[index] && !has_coverage_map(binaries[index]))
        return text_format("%s has no coverage map; build it with -fcoverage-mapping, and do not "
                           "strip it",
                           binaries[index]);
    if (binaries[index])
        return NULL;
    if (!place)
        return "the profile does not name its program; give that with --binary";
    if (file_status(place).kind != FILE_REGULAR)
        return text_format("%s is gone; say where it is with --binary or --path-map", place);
    if (!is_among(place, binaries, modules.count))
        fail("%s is stale: it has been rebuilt since it wrote %s; run it again, name the old build "
             "with --binary, or remove old profiles with 'profcc-data clean'",
             place, module->pieces[0].path);
    return text_format("it is from an earlier build of %s; 'profcc-data clean' removes it", place);
}

const char **binaries_find(struct inventory *inventory, struct modules modules)
{
    const char **found = (const char **)arena_allocate(modules.count, sizeof *found);
    const char **usable = (const char **)arena_allocate(modules.count, sizeof *usable);
    for (size_t i = 0; i < modules.count; i++)
        found[i] = find_build(inventory, &modules.items[i]);

    struct list named = inventory->options->binaries;
    for (size_t i = 0; i < named.count; i++) {
        if (file_status(named.items[i]).kind == FILE_MISSING)
            fail("cannot read %s: %s", named.items[i], strerror(errno));
        if (modules.count && !is_among(named.items[i], found, modules.count))
            fail("%s wrote none of these profiles; if it has been rebuilt since, run it again",
                 named.items[i]);
    }
    for (size_t i = 0; i < modules.count; i++) {
        const char *reason = why_unusable(inventory, modules, found, i);
        for (size_t piece = 0; reason && piece < modules.items[i].piece_count; piece++)
            inventory_skip(inventory, modules.items[i].pieces[piece].path, reason);
        usable[i] = reason ? NULL : found[i];
    }
    return usable;
}
