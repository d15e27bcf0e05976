#include "tool/collect/llvm/decoding.h"

#include "base/arena.h"
#include "base/file.h"
#include "binary/dependencies.h"
#include "binary/md5.h"
#include "tool/collect/llvm/counting.h"
#include "tool/model/removed.h"
#include "tool/read/covmap/digests.h"
#include "tool/read/covmap/function_map.h"
#include "tool/store/llvm/binaries.h"

#include <errno.h>
#include <string.h>

static bool is_sound(const struct segment *sample, struct names names)
{
    for (size_t i = 0; i < segment_function_count(sample); i++) {
        struct function_record record = segment_function(sample, i);
        if ((uint64_t)record.first_counter + record.counter_count > segment_counter_count(sample) ||
            (uint64_t)record.bitmap_offset + record.bitmap_bytes > sample->bitmap.size ||
            !names_find(names, record.name_hash))
            return false;
    }
    return true;
}

static const char *find_problem(struct decoded *decoded, const struct segment *sample)
{
    if (decoded->mapping.is_correlated || sample->version & PROFRAW_CORRELATED ||
        !sample->records.size)
        return "it needs correlating with its binary, which report does not do; build without "
               "-profile-correlate";
    if (!decoded->mapping.unit_count)
        return text_format(
            "%s has no coverage map; build it with -fcoverage-mapping, and do not strip it",
            decoded->binary);
    if (!names_read(sample->names, &decoded->names) || !is_sound(sample, decoded->names))
        return "the profile is cut short or damaged";
    return NULL;
}

static void sift_pairs(struct report_data *report, struct decoded *decoded)
{
    struct counting counting = counting_start(&report->coverage, report->texts, &decoded->build);
    struct pairs *pairs = &decoded->pairs;
    size_t kept = 0;
    for (const struct pair *pair = pairs->items; pair < pairs->items + pairs->count; pair++) {
        if (!pair->function)
            list_add(&decoded->lost, names_find(decoded->names, pair->record->name_hash));
        else if (!report->coverage.selection.wants_only_hits ||
                 counting_wants(&counting, pair->function))
            pairs->items[kept++] = *pair;
    }
    pairs->count = kept;
    counting_finish(&counting);
}

/* A test of Rust has no `main` of its own. */
static const char *find_removed_main(const struct coverage *coverage, struct decoded *decoded,
                                     const struct source_list *sources)
{
    struct origin origin = {"", sources->count ? sources->items->name : "", &decoded->build,
                            OWN_SOURCE};
    uint64_t hash = md5_prefix(text_bytes("main"));
    if (!text_ends(origin.name, ".rs"))
        origin.name = NULL;
    for (size_t i = 0; i < decoded->mapping.function_count && !origin.name; i++) {
        const struct mapped_function *function = &decoded->mapping.functions[i];
        struct function_map map;
        if (function->name_hash == hash && function_map_read(function, &map)) {
            origin.folder = function->unit->files.items[0];
            origin.name = map.files[map.main].name;
        }
    }
    const char *path =
        origin.name && !decoded->is_library ? coverage_locate(coverage, &origin) : NULL;
    return path && source_was_removed(path) ? path : NULL;
}

struct decoded *decoded_open(struct report_data *report, const struct module *module,
                             const char *binary, struct artefacts *artefacts)
{
    struct decoded *decoded = arena_allocate(1, sizeof *decoded);
    decoded->binary = binary;
    if (!file_map(binary, &decoded->file))
        fail("cannot read %s: %s", binary, strerror(errno));
    const char *damage = mapping_open(binary_slice(decoded->file, module), &decoded->mapping);
    if (!damage)
        decoded->problem = find_problem(decoded, &module->sample);
    if (!damage && !decoded->problem)
        damage = mapping_read_functions(&decoded->mapping);
    if (damage)
        fail("cannot read %s: %s", binary, damage);
    if (decoded->problem)
        return decoded;
    struct source_list sources = digests_read(&decoded->mapping.object);
    decoded->build = build_open(binary, "", &sources);
    decoded->is_library = object_is_library(&decoded->mapping.object);
    decoded->removed_main = find_removed_main(&report->coverage, decoded, &sources);
    decoded->pairs = pairs_make(&decoded->mapping, &module->sample, artefacts, decoded->build.time);
    sift_pairs(report, decoded);
    return decoded;
}

void decoded_close(struct decoded *decoded)
{
    build_close(&decoded->build);
    file_unmap(decoded->file);
}
