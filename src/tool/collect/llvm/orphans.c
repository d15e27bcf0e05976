#include "tool/collect/llvm/orphans.h"

#include "base/arena.h"
#include "base/heap.h"
#include "tool/collect/llvm/counting.h"

/* What all the orphans have counted in one function. */
struct sum {
    const char *name, *profile;
    uint64_t *counters;
    size_t count;
    bool is_placed;
};

struct search {
    struct report_data *report;
    struct map by_identity;
    struct sum **sums;
    size_t count;
    bool has_placed;
};

bool orphan_may_be(const struct module *module, struct names names)
{
    bool is_rust = names.count && !module->sample.module && module->sums;
    for (size_t i = 0; i < names.count && is_rust; i++)
        if (text_starts(names.items[i].name, "_R"))
            return true;
    return false;
}

static void add_module(struct search *search, const struct module *module)
{
    struct names names;
    names_read(module->sample.names, &names);
    for (size_t i = 0; i < segment_function_count(&module->sample); i++) {
        struct function_record record = segment_function(&module->sample, i);
        uint64_t key[] = {record.name_hash, record.structure_hash};
        const uint64_t *counters = module->sums + record.first_counter;
        const char *name = names_find(names, record.name_hash);
        for (size_t at = 0; at < record.counter_count && !name_is_documentation_test(name); at++) {
            void **place = counters[at] ? map_place(&search->by_identity, KEY_OF(key)) : NULL;
            if (place && !*place) {
                struct sum *sum = *place = arena_allocate(1, sizeof *sum);
                *sum = (struct sum){name, module->pieces[0].path,
                                    arena_allocate(record.counter_count, sizeof(uint64_t)),
                                    record.counter_count, false};
                search->sums =
                    (struct sum **)arena_grow((void *)search->sums, search->count, sizeof(void *));
                search->sums[search->count++] = sum;
            }
            if (place && at < ((struct sum *)*place)->count)
                ((struct sum *)*place)->counters[at] += counters[at];
        }
    }
}

static struct sum *open_sum(const struct search *search, const struct mapped_function *function)
{
    uint64_t key[] = {function->name_hash, function->structure_hash};
    struct sum *sum = map_get(&search->by_identity, KEY_OF(key));
    return sum && !sum->is_placed && !mapping_is_unused(function) ? sum : NULL;
}

static void place_sums(void *context, const char *path, const struct mapping *mapping)
{
    struct search *search = context;
    struct counting counting =
        counting_start(&search->report->coverage, search->report->texts, path, mapping);
    for (size_t i = 0; i < mapping->function_count; i++) {
        struct sum *sum = open_sum(search, &mapping->functions[i]);
        if (!sum)
            continue;
        sum->is_placed =
            counting_add(&counting, &mapping->functions[i], sum->name,
                         (struct function_counts){.counters = sum->counters, .count = sum->count});
        search->has_placed = true;
    }
    counting_finish(&counting);
}

void orphans_add(struct report_data *report, struct artefacts *artefacts,
                 const struct module *const *orphans, size_t count)
{
    struct search search = {.report = report};
    for (size_t i = 0; i < count; i++)
        add_module(&search, orphans[i]);
    if (search.count)
        artefacts_visit(artefacts, &(struct artefact_visit){.known_units = &(struct map){0},
                                                            .visit = place_sums,
                                                            .context = &search});
    for (size_t i = 0; i < search.count; i++)
        if (!search.sums[i]->is_placed)
            inventory_skip(report->data, search.sums[i]->profile,
                           "the profile does not name its program; give that with --binary");
    if (search.has_placed)
        *HEAP_PUSH(report->coverage.unfollowed.items, report->coverage.unfollowed.count) =
            orphans[0]->pieces[0].path;
    map_free(&search.by_identity);
}
