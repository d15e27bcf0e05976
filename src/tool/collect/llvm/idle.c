#include "tool/collect/llvm/idle.h"

#include "tool/collect/llvm/counting.h"
#include "tool/read/covmap/digests.h"

struct search {
    struct report_data *report;
    struct known_code *known;
};

void known_code_add(struct known_code *known, const struct mapping *mapping)
{
    for (size_t i = 0; i < mapping->unit_count; i++)
        map_add(&known->units, KEY_OF(mapping->units[i].reference));
    for (size_t i = 0; i < mapping->function_count; i++)
        map_add(&known->names, KEY_OF(mapping->functions[i].name_hash));
}

void known_code_free(struct known_code *known)
{
    map_free(&known->units);
    map_free(&known->names);
}

/* Units that have the same files have the same reference, though their functions may differ. */
static void add_mapping(void *context, const char *path, const struct mapping *mapping)
{
    struct search *search = context;
    struct source_list sources = digests_read(&mapping->object);
    struct build build = build_open(path, "", &sources);
    struct counting counting = counting_start(&search->report->idle, search->report->texts, &build);
    struct names names;
    names_read(mapping->names, &names);
    for (const struct mapped_function *function = mapping->functions;
         function < mapping->functions + mapping->function_count; function++) {
        const char *name = names_find(names, function->name_hash);
        if (name && (!map_get(&search->known->units, KEY_OF(function->unit->reference)) ||
                     !map_get(&search->known->names, KEY_OF(function->name_hash))))
            counting_add(&counting, function, name, (struct function_counts){0});
    }
    if (!build.has_outdated)
        known_code_add(search->known, mapping);
    counting_finish(&counting);
    build_close(&build);
}

void idle_add(struct report_data *report, struct artefacts *artefacts, struct known_code *known)
{
    struct artefact_visit visit = {.known_names = &known->names,
                                   .known_units = &known->units,
                                   .visit = add_mapping,
                                   .context = &(struct search){report, known}};
    artefacts_visit(artefacts, &visit);
    if (visit.damaged && report->wants_idle)
        inventory_skip(report->data, visit.damaged,
                       "its coverage mapping is damaged, or of a later clang");
}
