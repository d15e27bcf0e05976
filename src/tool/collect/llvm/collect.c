/* Each module is counted by itself. Together, functions that share a name, such as two programs'
 * `main`, would share their counts too. */
#include "tool/collect/collect.h"

#include "base/arena.h"
#include "tool/collect/llvm/counting.h"
#include "tool/collect/llvm/decoding.h"
#include "tool/collect/llvm/idle.h"
#include "tool/collect/llvm/left_calls.h"
#include "tool/death/observe/code_sites.h"
#include "tool/inspect/inspection.h"
#include "tool/model/short_path.h"
#include "tool/store/llvm/binaries.h"
#include "tool/system/terminal.h"

struct collection {
    struct report_data *report;
    struct artefacts artefacts;
    struct known_code known;
    bool has_several_modules;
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

/* Returns how many of its abrupt runs are not corrected. What has been added of the module cannot
 * be taken back, so damage is an error here. */
static uint64_t add_functions(struct report_data *report, const struct module *module,
                              struct decoded *decoded)
{
    struct counting counting = counting_start(&report->coverage, report->texts, &decoded->build);
    struct pairs pairs = decoded->pairs;
    counting.only_marks = module->sample.version & PROFRAW_BYTE_COUNTERS;
    counting.has_raced = module->flags & (NOTE_THREADS_RACED | NOTE_PROCESSES_RACED);
    if ((module->runs.abrupt || module->runs.live) && !report->coverage.selection.wants_only_hits)
        counting.threads = most_threads(module, &decoded->mapping);
    struct corrections corrections = {0};
    gather_deaths(report, module, decoded->binary, &corrections);
    uint64_t lost_calls = left_calls_add(&corrections, module, decoded->binary);
    corrections_close(&corrections);
    struct located_calls *unfinished = &counting.corrector.unfinished;
    *unfinished = calls_locate(&corrections, counting.coverage, &decoded->build, decoded->names);
    unfinished->lost += lost_calls;
    counting.corrector.presence = code_presence_in_file;
    counting.corrector.knows_all_calls = !unfinished->lost && !corrections.unplaced;
    for (size_t i = 0; i < pairs.count && unfinished->count; i++)
        counting_place_calls(&counting, pairs.items[i].function);
    for (const struct pair *pair = pairs.items; pair < pairs.items + pairs.count; pair++) {
        const char *name = names_find(decoded->names, pair->function->name_hash);
        if (!name ||
            !counting_add(&counting, pair->function, name, counts_of(module, pair->record)))
            fail("cannot read %s: " MAPPING_DAMAGED, decoded->binary);
    }
    counting_finish(&counting);
    calls_finish(unfinished, &corrections, report->texts);
    return corrections_uncorrected_runs(&corrections, module->runs.abrupt);
}

static void add_module(struct collection *collection, const struct module *module,
                       struct decoded *decoded)
{
    struct report_data *report = collection->report;
    struct coverage *coverage = &report->coverage;
    for (size_t i = 0; decoded->problem && i < module->piece_count; i++)
        inventory_skip(report->data, module->pieces[i].path, decoded->problem);
    if (decoded->problem)
        return;
    struct runs runs = module->runs;
    runs.uncorrected = add_functions(report, module, decoded);
    coverage_add_runs(coverage, runs, !decoded->is_library);
    coverage->has_lost_functions |= decoded->lost.count != 0;
    if (decoded->lost.count)
        inventory_skip(report->data, module->pieces[0].path,
                       text_format("only in part: %s has more than one function named %s, and the "
                                   "linker kept the coverage "
                                   "map of the first alone; "
                                   "compile each source with -c, and keep the objects in a folder "
                                   "that report searches",
                                   decoded->binary, first_and_others(decoded->lost)));
    if (!decoded->build.has_outdated && !coverage->selection.wants_only_hits)
        known_code_add(&collection->known, &decoded->mapping);
}

static void add_and_forget(struct collection *collection, const struct module *module,
                           const char *binary)
{
    struct coverage *coverage = &collection->report->coverage;
    struct arena_mark mark = arena_mark();
    struct decoded *decoded =
        decoded_open(collection->report, module, binary, &collection->artefacts);
    bool is_leftover = decoded->removed_main && collection->has_several_modules;
    bool is_counted = !decoded->problem && !is_leftover;
    for (size_t i = 0; is_leftover && i < module->piece_count; i++)
        inventory_pass_over(collection->report->data, module->pieces[i].path,
                            text_format("it is of an earlier build, whose %s has been removed; "
                                        "'profcc-data clean' removes it",
                                        short_path(decoded->removed_main)));
    if (!is_leftover)
        add_module(collection, module, decoded);
    decoded_close(decoded);
    arena_release(mark);
    if (is_counted && module->has_call_gaps)
        coverage_add_unfollowed(coverage, binary);
    if (is_counted && module->flags & (NOTE_THREADS_RACED | NOTE_PROCESSES_RACED))
        list_add(&coverage->raced, binary);
    if (is_counted && module->flags & NOTE_RESET)
        list_add(&coverage->reset, binary);
}

static void add_and_keep(struct collection *collection, const struct module *module,
                         const char *binary)
{
    struct kept_modules *kept = collection->report->kept;
    void **place = map_place(&kept->by_signature, KEY_OF(module->sample.signature));
    if (!*place) {
        struct decoded *decoded = *place =
            decoded_open(collection->report, module, binary, &collection->artefacts);
        decoded->next = kept->first;
        kept->first = decoded;
        kept->bytes += decoded->file.size + module->sample.content.size;
    }
    add_module(collection, module, *place);
}

static bool is_kept(const struct kept_modules *kept, struct modules modules)
{
    for (size_t i = 0; i < modules.count && kept; i++)
        if (!map_get(&kept->by_signature, KEY_OF(modules.items[i].sample.signature)) ||
            modules.items[i].twin)
            return false;
    return kept != NULL;
}

void collect_llvm_forget(struct kept_modules *kept)
{
    for (struct decoded *decoded = kept->first; decoded; decoded = decoded->next)
        decoded_close(decoded);
    map_free(&kept->by_signature);
    *kept = (struct kept_modules){0};
}

void collect_llvm(struct report_data *report)
{
    struct modules modules = modules_read(report->data, report->data->profiles);
    struct modules earlier = modules_read_earlier(report->snapshot, modules);
    struct collection collection = {.report = report, .artefacts.paths = report->data->built_files};
    collection.has_several_modules = modules.count > 1;
    if (is_kept(report->kept, modules)) {
        for (size_t i = 0; i < modules.count; i++)
            add_and_keep(&collection, &modules.items[i], NULL);
        map_free(&modules.by_signature);
        return;
    }
    struct binaries found = binaries_find(report->data, modules, &collection.artefacts.paths);
    for (size_t i = 0; i < modules.count; i++)
        if (!found.paths[i])
            binaries_give_up(&found, report->data, &modules.items[i],
                             report->wants_idle ? &collection.artefacts.paths : NULL);
    map_free(&found.files);
    for (size_t i = 0; i < modules.count; i++) {
        struct module *module = &modules.items[i];
        const struct module *then = modules_find(earlier, &module->sample);
        if (found.paths[i] && then)
            subtract(module, then);
        if (found.paths[i])
            (report->kept && !module->twin ? add_and_keep : add_and_forget)(&collection, module,
                                                                            found.paths[i]);
    }
    if (!report->coverage.selection.wants_only_hits)
        idle_add(report, &collection.artefacts, (struct list){found.paths, modules.count},
                 &collection.known);
    known_code_free(&collection.known);
    map_free(&modules.by_signature);
}
