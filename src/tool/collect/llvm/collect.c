/* Each module is counted by itself. Together, functions that share a name, such as two programs'
 * `main`, would share their counts too. */
#include "tool/collect/collect.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "tool/collect/llvm/counting.h"
#include "tool/collect/llvm/idle.h"
#include "tool/collect/llvm/left_calls.h"
#include "tool/collect/llvm/orphans.h"
#include "tool/collect/llvm/pairing.h"
#include "tool/death/observe/code_sites.h"
#include "tool/inspect/inspection.h"
#include "tool/store/llvm/binaries.h"
#include "tool/system/terminal.h"

#include <errno.h>
#include <string.h>

#define PROFILE_DAMAGED "the profile is cut short or damaged"

struct collection {
    struct report_data *report;
    struct artefacts artefacts;
    struct known_code known;
    uint64_t uncorrected; /* abrupt runs of the module that was added last */
};

/* Subtracting lines' counts would not do, because each is the highest of several regions'. A bit
 * cannot show that a vector has run again, so only the new ones are left. */
static void subtract(struct module *now, const struct module *then)
{
    if (now->sample.version & PROFRAW_BYTE_COUNTERS)
        fail("--since cannot subtract from %s: single-byte coverage has no counts",
             now->pieces[0].path);
    for (size_t i = 0; i < segment_counter_count(&now->sample); i++) {
        /* Threads that race can set a counter back, so only a fall to nothing is telling. */
        if (then->sums[i] && !now->sums[i])
            fail(COUNTS_WENT_DOWN, now->pieces[0].path);
        now->sums[i] = now->sums[i] > then->sums[i] ? now->sums[i] - then->sums[i] : 0;
    }
    for (size_t i = 0; i < now->sample.bitmap.size; i++)
        now->bits[i] &= (unsigned char)~then->bits[i];
    module_subtract_calls(now, then);
}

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

static struct function_counts counts_of(const struct module *module,
                                        const struct function_record *record)
{
    if (!record)
        return (struct function_counts){0};
    struct bytes bits = {module->bits + record->bitmap_offset, record->bitmap_bytes};
    return (struct function_counts){module->sums + record->first_counter,
                                    record->counter_count,
                                    {bits, module->sample.format == 9}};
}

static void gather_deaths(struct report_data *report, const struct module *module,
                          const char *binary, struct corrections *corrections)
{
    struct map seen = {0};
    for (size_t i = 0; i < module->piece_count && report->deaths.count; i++) {
        const struct piece *piece = &module->pieces[i];
        const struct group *group =
            record_find(&report->deaths, (struct counts_id){COUNTS_LLVM, module->sample.signature,
                                                            piece->creator, piece->path});
        if (group && map_add(&seen, KEY_OF(piece->creator)))
            corrections_add(corrections, group, &report->coverage, binary);
    }
    map_free(&seen);
}

/* A thread that has a bias of its own has a segment too. */
static uint32_t most_threads(const struct module *module, const struct mapping *mapping)
{
    struct inspection facts = inspect_binary(&mapping->object);
    bool counts_apart = facts.threads && text_equal(facts.threads, "per-thread") &&
                        text_equal(facts.mechanism, "relocate") &&
                        !(module->flags & NOTE_THREADS_RACED);
    return counts_apart || module->piece_count > ASSUMED_THREADS ? (uint32_t)module->piece_count
                                                                 : ASSUMED_THREADS;
}

/* What has been added of the module cannot be taken back, so damage is an error here. */
static struct list add_functions(struct collection *collection, const struct module *module,
                                 const char *binary, const struct mapping *mapping,
                                 struct names names)
{
    struct counting counting =
        counting_start(&collection->report->coverage, collection->report->texts, binary, mapping);
    struct pairs pairs =
        pairs_make(mapping, &module->sample, &collection->artefacts, counting.build.time);
    struct list lost = {0};
    counting.only_marks = module->sample.version & PROFRAW_BYTE_COUNTERS;
    counting.has_raced = module->flags & (NOTE_THREADS_RACED | NOTE_PROCESSES_RACED);
    if (module->runs.abrupt || module->runs.live)
        counting.threads = most_threads(module, mapping);
    struct corrections corrections = {0};
    gather_deaths(collection->report, module, binary, &corrections);
    uint64_t lost_calls = left_calls_add(&corrections, module, binary);
    corrections_close(&corrections);
    struct located_calls *unfinished = &counting.corrector.unfinished;
    *unfinished = calls_locate(&corrections, counting.coverage, &counting.build, names);
    unfinished->lost += lost_calls;
    counting.corrector.presence = code_presence_in_file;
    counting.corrector.knows_all_calls = !unfinished->lost && !corrections.unplaced;
    for (size_t i = 0; i < pairs.count && unfinished->count; i++)
        if (pairs.items[i].function)
            counting_place_calls(&counting, pairs.items[i].function);
    for (const struct pair *pair = pairs.items; pair < pairs.items + pairs.count; pair++) {
        const char *name =
            names_find(names, pair->function ? pair->function->name_hash : pair->record->name_hash);
        if (!pair->function)
            list_add(&lost, name);
        else if (!name ||
                 !counting_add(&counting, pair->function, name, counts_of(module, pair->record)))
            fail("cannot read %s: " MAPPING_DAMAGED, binary);
    }
    counting_finish(&counting);
    calls_finish(unfinished, &corrections);
    collection->uncorrected = corrections_uncorrected_runs(&corrections, module->runs.abrupt);
    if (!counting.build.has_outdated && !counting.coverage->selection.wants_only_hits)
        known_code_add(&collection->known, mapping);
    return lost;
}

/* Returns NULL, or why some counts are missing. `used` says whether the rest are there. */
static const char *add_mapped(struct collection *collection, const struct module *module,
                              const char *binary, struct mapping *mapping, bool *used)
{
    struct names names;
    if (!mapping->unit_count)
        return text_format(
            "%s has no coverage map; build it with -fcoverage-mapping, and do not strip it",
            binary);
    if (!names_read(module->sample.names, &names) || !is_sound(&module->sample, names))
        return PROFILE_DAMAGED;
    const char *problem = mapping_read_functions(mapping);
    if (problem)
        fail("cannot read %s: %s", binary, problem);
    struct list lost = add_functions(collection, module, binary, mapping, names);
    *used = true;
    if (!lost.count)
        return NULL;
    collection->report->coverage.has_lost_functions = true;
    return text_format(
        "only in part: %s has more than one function named %s, and the linker kept the coverage "
        "map of the first alone; "
        "compile each source with -c, and keep the objects in a folder that report searches",
        binary, first_and_others(lost));
}

static bool add_module(struct collection *collection, const struct module *module,
                       const char *binary)
{
    struct inventory *data = collection->report->data;
    struct arena_mark mark = arena_mark();
    struct bytes file;
    struct mapping mapping;
    if (!file_map(binary, &file))
        fail("cannot read %s: %s", binary, strerror(errno));
    const char *problem = mapping_open(binary_slice(file, module), &mapping);
    if (problem)
        fail("cannot read %s: %s", binary, problem);
    bool used = false;
    if (mapping.is_correlated || module->sample.version & PROFRAW_CORRELATED ||
        !module->sample.records.size)
        problem = "it needs correlating with its binary, which report does not do; build without "
                  "-profile-correlate";
    else
        problem = add_mapped(collection, module, binary, &mapping, &used);
    for (size_t i = 0; problem && i < (used ? 1 : module->piece_count); i++)
        inventory_skip(data, module->pieces[i].path, problem);
    arena_release(mark);
    if (used && module->has_call_gaps)
        coverage_add_unfollowed(&collection->report->coverage, binary);
    file_unmap(file);
    return used;
}

/* Skips the profiles of the modules that have no binary, and that no other file can stand in for.
 */
static void add_without_binaries(struct collection *collection, struct modules modules,
                                 struct binaries binaries)
{
    struct report_data *report = collection->report;
    const struct module **orphans =
        (const struct module **)arena_allocate(modules.count, sizeof(void *));
    size_t count = 0;
    for (size_t i = 0; i < modules.count; i++) {
        const struct module *module = &modules.items[i];
        struct names names;
        if (binaries.paths[i])
            continue;
        if (names_read(module->sample.names, &names) && orphan_may_be(module, names) &&
            is_sound(&module->sample, names))
            orphans[count++] = module;
        else
            binaries_give_up(&binaries, report->data, module,
                             report->wants_idle ? &collection->artefacts.paths : NULL);
    }
    orphans_add(report, &collection->artefacts, orphans, count);
}

void collect_llvm(struct report_data *report)
{
    struct coverage *coverage = &report->coverage;
    struct modules modules = modules_read(report->data, report->data->profiles);
    struct modules earlier = modules_read_earlier(report->snapshot, modules);
    struct collection collection = {.report = report, .artefacts.paths = report->data->built_files};
    struct binaries found = binaries_find(report->data, modules, &collection.artefacts.paths);
    const char **binaries = found.paths;
    for (struct module *module = modules.items; module < modules.items + modules.count; module++) {
        const struct module *then = modules_find(earlier, &module->sample);
        if (module->sums && then)
            subtract(module, then);
    }
    add_without_binaries(&collection, modules, found);
    map_free(&found.files);
    for (size_t i = 0; i < modules.count; i++) {
        const struct module *module = &modules.items[i];
        if (!binaries[i] || !add_module(&collection, module, binaries[i]))
            continue;
        if (module->flags & (NOTE_THREADS_RACED | NOTE_PROCESSES_RACED))
            list_add(&coverage->raced, binaries[i]);
        if (module->flags & NOTE_RESET)
            list_add(&coverage->reset, binaries[i]);
        struct runs runs = module->runs;
        runs.uncorrected = collection.uncorrected;
        coverage_add_runs(
            coverage, runs,
            !text_matches_any(path_program_name(binaries[i]), "*.so *.so.* *.dll *.dylib"));
    }
    if (!coverage->selection.wants_only_hits)
        idle_add(report, &collection.artefacts, &collection.known);
    known_code_free(&collection.known);
}
