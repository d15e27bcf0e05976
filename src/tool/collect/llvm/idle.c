#include "tool/collect/llvm/idle.h"

#include "base/arena.h"
#include "binary/crate_files.h"
#include "tool/collect/llvm/counting.h"
#include "tool/model/removed.h"
#include "tool/read/covmap/digests.h"
#include "tool/store/build_folders.h"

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

/* Such a unit is of an earlier build, and so is its part of the headers. */
static bool has_removed_source(const struct coverage *coverage, const struct mapped_unit *unit,
                               struct build *build)
{
    for (size_t i = 1; i < unit->files.count; i++) {
        struct origin origin = {unit->files.items[0], unit->files.items[i], build, OWN_SOURCE};
        if (language_is_compiled_alone(origin.name) &&
            source_was_removed(coverage_locate(coverage, &origin)))
            return true;
    }
    return false;
}

/* Units that have the same files have the same reference, though their functions may differ. */
static void add_mapping(void *context, const char *path, const struct mapping *mapping)
{
    struct search *search = context;
    struct source_list sources = crate_sources(path);
    if (!sources.count)
        sources = digests_read(&mapping->object);
    struct build build = build_open(path, "", &sources);
    struct counting counting = counting_start(&search->report->idle, search->report->texts, &build);
    const struct mapped_unit *unit = NULL;
    bool is_leftover = false;
    struct names names;
    names_read(mapping->names, &names);
    for (const struct mapped_function *function = mapping->functions;
         function < mapping->functions + mapping->function_count; function++) {
        const char *name = names_find(names, function->name_hash);
        if (!name || (map_get(&search->known->units, KEY_OF(function->unit->reference)) &&
                      map_get(&search->known->names, KEY_OF(function->name_hash))))
            continue;
        if (function->unit != unit)
            is_leftover = has_removed_source(&search->report->idle, unit = function->unit, &build);
        if (!is_leftover)
            counting_add(&counting, function, name, (struct function_counts){0});
    }
    if (!build.has_outdated)
        known_code_add(search->known, mapping);
    counting_finish(&counting);
    build_close(&build);
}

static void add_artefacts(struct report_data *report, struct artefacts *artefacts,
                          struct known_code *known)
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

/* A build folder elsewhere may hold other projects too. */
void idle_add(struct report_data *report, struct artefacts *artefacts, struct list binaries,
              struct known_code *known)
{
    add_artefacts(report, artefacts, known);
    struct list folders =
        report->data->options->paths.count ? (struct list){0} : build_folders_around(binaries);
    if (!folders.count)
        return;
    struct artefacts *outside = arena_allocate(1, sizeof *outside);
    outside->paths = inventory_take(report->data->options, folders).built_files;
    report->idle.selection.is_only_here = true;
    add_artefacts(report, outside, known);
    report->idle.selection.is_only_here = false;
}
