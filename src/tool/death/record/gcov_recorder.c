/* A group of gcov's counts has the calls that one unit's functions left unfinished. A frame is
 * known only by its place, so the unit's .gcno has to tell which function that is. */
#include "tool/death/record/recording.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "os/replace.h"
#include "tool/death/record/placement.h"
#include "tool/store/gcov/gcno.h"
#include "tool/store/gcov/journals.h"
#include "tool/store/gcov/units.h"

#include <string.h>

struct counted_function {
    uint32_t unit;
    const struct noted_function *noted;
    const struct journal_series *arcs;
    struct unfinished_calls calls;
};

/* One of a dying process's journals. */
struct dying_journal {
    struct record *record;
    const struct death *death;
    const char *path;
    struct journal journal;
    struct unit_notes {
        struct bytes file;
        struct notes notes;
        bool is_read;
    } *units;
    struct counted_function **unfinished; /* those with calls */
    size_t unfinished_count;
    struct map by_counters;
    bool is_whole; /* every frame with counters has been found */
};

static bool is_abrupt(const struct dying_journal *dying)
{
    return dying->journal.header->phase == PHASE_RUNNING &&
           dying->journal.header->process == dying->death->process &&
           !text_equal(dying->death->cause, "exec");
}

static const struct notes *notes_of(const struct dying_journal *dying, uint32_t index)
{
    const struct journal_unit *unit = &dying->journal.units[index];
    struct unit_notes *entry = &dying->units[index];
    if (!entry->is_read &&
        (file_map(gcno_beside(dying->journal.texts + unit->built_path), &entry->file) ||
         file_map(gcno_beside(dying->journal.texts + unit->path), &entry->file)))
        notes_read(entry->file, &entry->notes);
    entry->is_read = true;
    if (entry->notes.stamp != unit->stamp)
        entry->notes.count = 0;
    return &entry->notes;
}

/* NULL if the linker took the function from another unit. */
static const struct journal_series *arcs_of(const struct journal *journal, uint32_t index,
                                            uint32_t identity)
{
    const struct journal_unit *unit = &journal->units[index];
    for (uint32_t i = 0; i < unit->function_count && unit->series_per_function; i++) {
        const struct journal_function *function = &journal->functions[unit->first_function + i];
        if (function->present && function->identity[0] == identity)
            return &journal->series[unit->first_series + i * unit->series_per_function];
    }
    return NULL;
}

/* In which the unit was compiled. clang's .gcno does not say, but then its .gcda is as a rule there
 * or below. */
static const char *folder_of(const struct dying_journal *dying, uint32_t index,
                             const struct code_site *site)
{
    const char *noted = dying->units[index].notes.folder;
    const char *built = dying->journal.texts + dying->journal.units[index].built_path;
    if (noted && *noted == '/')
        return noted;
    return text_starts(built, path_join(site->positions->folder, "")) ? site->positions->folder
                                                                      : path_folder(built);
}

static bool is_likely_unit(const struct dying_journal *dying, uint32_t index,
                           const struct code_site *site)
{
    const char *stem = text_field(path_base(site->unit), "", ".");
    return strstr(path_base(dying->journal.texts + dying->journal.units[index].built_path), stem) !=
           NULL;
}

static struct counted_function find_function(const struct dying_journal *dying,
                                             const struct code_site *site, size_t level)
{
    struct counted_function best = {0};
    uint64_t highest = 0;
    bool has_likely = false;
    for (int pass = 0; pass < 2 && !has_likely; pass++) {
        for (uint32_t unit = 0; unit < dying->journal.header->unit_count; unit++) {
            const struct notes *notes =
                pass || is_likely_unit(dying, unit, site) ? notes_of(dying, unit) : NULL;
            for (size_t i = 0; notes && i < notes->count; i++) {
                const struct noted_function *function = &notes->functions[i];
                uint64_t fit = placement_fitness(function, folder_of(dying, unit, site),
                                                 &site->positions[level],
                                                 level + 1 == site->count ? site->symbol : NULL);
                const struct journal_series *arcs =
                    fit > highest ? arcs_of(&dying->journal, unit, function->identity) : NULL;
                has_likely |= placement_is_same_file(function->file, site->unit) || arcs;
                if (arcs) {
                    best = (struct counted_function){unit, function, arcs, {0}};
                    highest = fit;
                }
            }
        }
    }
    return best;
}

static bool may_have_counters(const struct dying_journal *dying, const struct code_site *site)
{
    if (site->symbol && text_matches_any(site->symbol, "_start __pcc_* __gcov_* __wrap_*"))
        return false;
    for (uint32_t unit = 0; site->symbol && unit < dying->journal.header->unit_count; unit++) {
        const struct notes *notes = notes_of(dying, unit);
        for (size_t i = 0; i < notes->count; i++)
            if (text_equal(notes->functions[i].name, text_field(site->symbol, "", ".")))
                return true;
    }
    return !site->symbol;
}

static uint64_t origin_at(const char *path, uint64_t otherwise)
{
    struct pcc_file file;
    if (pcc_open(&file, path, PCC_READ) != 0)
        return otherwise;
    uint64_t origin = file.size ? pcc_history(&file).origin : otherwise;
    pcc_close(&file);
    return origin < otherwise ? origin : otherwise;
}

static struct group *group_of(const struct dying_journal *dying, uint32_t index)
{
    const struct journal_unit *unit = &dying->journal.units[index];
    const char *path = unit_path(text_format("%s", dying->journal.texts + unit->path));
    return record_group(dying->record,
                        (struct counts_id){COUNTS_GCOV, unit->stamp,
                                           origin_at(path, journal_origin(&dying->journal)), path});
}

static struct function_id id_of(const struct noted_function *function)
{
    return (struct function_id){function->identity, function->checksums[0]};
}

/* Recovery removes negative arcs, for the sake of other tools. It would do that to the sum with
 * other runs, where no one could tell by how much, so it is done here and recorded. */
static void repair_counters(const struct dying_journal *dying,
                            const struct counted_function *function, struct flow_graph *graph,
                            const uint64_t *own, struct group *group)
{
    const struct journal *journal = &dying->journal;
    const uint64_t *live = journal->live + function->arcs->first_word;
    int64_t *flow = flow_graph_solve(graph, own);
    struct pcc_file file;
    if (!flow_graph_remove_negatives(graph, flow) || pcc_open(&file, dying->path, PCC_UPDATE) != 0)
        return;
    for (uint32_t arc = 0, counter = 0; arc < graph->arc_count; arc++) {
        if (graph->graph.arcs[arc].flags & ARC_DERIVED)
            continue;
        uint64_t amount = (uint64_t)flow[arc] - own[counter];
        uint64_t repaired = live[counter] + amount;
        if (amount && !pcc_write(&file,
                                 journal->header->counters +
                                     8 * ((uint64_t)function->arcs->first_word + counter),
                                 &repaired, sizeof repaired))
            record_add_repair(
                dying->record, group,
                (struct counter_repair){(int64_t)amount, id_of(function->noted), counter});
        counter++;
    }
    pcc_close(&file);
}

/* Returns whether the calls account for all that is amiss in the function's counters. */
static bool record_calls(const struct dying_journal *dying, const struct counted_function *function)
{
    const struct journal *journal = &dying->journal;
    struct flow_graph graph;
    if (!flow_graph_read(&graph, function->noted) ||
        graph.counter_count != function->arcs->word_count)
        return false;
    uint64_t *own = arena_allocate(graph.counter_count, sizeof *own);
    for (size_t i = 0, word = function->arcs->first_word; i < graph.counter_count; i++, word++)
        own[i] = journal_count(journal, word) - (journal->inherited ? journal->inherited[word] : 0);
    int64_t *flow = flow_graph_solve(&graph, own);
    if (!flow)
        return false;
    struct unfinished_calls placed = placement_find(&graph, flow, function->calls);
    if (!placed.count)
        return false;
    struct group *group = group_of(dying, function->unit);
    for (size_t i = 0; i < placed.count; i++)
        record_add_call(dying->record, group, placed.items[i]);
    if (is_abrupt(dying) && !graph.by_clang)
        repair_counters(dying, function, &graph, own, group);
    return !flow_graph_negatives(&graph, flow);
}

static void add_call(struct dying_journal *dying, struct counted_function found,
                     struct unfinished_call call, const char *file)
{
    size_t series = (size_t)(found.arcs - dying->journal.series);
    void **place = map_place(&dying->by_counters, KEY_OF(series));
    struct counted_function *function = *place;
    if (!function) {
        *place = function = arena_allocate(1, sizeof *function);
        *function = found;
        *ARENA_PUSH(dying->unfinished, dying->unfinished_count) = function;
    }
    call.function = id_of(found.noted);
    call.folder = "";
    call.name = text_format("%s", file);
    *ARENA_PUSH(function->calls.items, function->calls.count) = call;
}

/* What was inlined before it got its counters is in the graph of its caller. */
static void add_site(struct dying_journal *dying, const struct unfinished *unfinished)
{
    const struct code_site *site = unfinished->site;
    if (!site->count || !site->positions[0].line)
        dying->is_whole &= !may_have_counters(dying, site);
    for (size_t level = 0; level < site->count && site->positions[level].line; level++) {
        struct counted_function function = {0};
        const char *file = NULL;
        size_t outer = site->count;
        while (!file && outer-- > level) {
            function = find_function(dying, site, outer);
            file = function.noted ? placement_file(function.noted, &site->positions[level]) : NULL;
        }
        if (file) {
            add_call(dying, function, recording_call(unfinished, level), file);
            level = outer;
        } else if (function.noted) {
            dying->is_whole = false;
        }
    }
}

static void add_sites(struct dying_journal *dying)
{
    const struct journal *journal = &dying->journal;
    const struct death *death = dying->death;
    dying->units = arena_allocate(journal->header->unit_count, sizeof *dying->units);
    for (size_t i = 0; i < death->unfinished_count; i++)
        if (death->unfinished[i].count && file_is_same(death->unfinished[i].site->module,
                                                       journal->texts + journal->header->module))
            add_site(dying, &death->unfinished[i]);
    for (size_t i = 0; i < dying->unfinished_count; i++)
        dying->is_whole &= record_calls(dying, dying->unfinished[i]);
    for (uint32_t i = 0; i < journal->header->unit_count; i++) {
        dying->is_whole &=
            !dying->units[i].is_read || dying->units[i].notes.stamp == journal->units[i].stamp;
        file_unmap(dying->units[i].file);
    }
    map_free(&dying->by_counters);
}

/* A run is counted once, in the first unit of its first journal. */
static struct group *add_death(struct record *record, const struct death *death)
{
    struct group *first = NULL;
    bool is_observed = death->is_whole;
    for (const struct shared_part *part = death->parts; part < death->parts + death->part_count;
         part++) {
        struct dying_journal dying = {
            .record = record, .death = death, .path = part->path, .is_whole = true};
        struct bytes file;
        if (part->offset || !file_map(part->path, &file))
            continue;
        if (!pcc_journal_read(&dying.journal, (void *)file.data, file.size) &&
            dying.journal.header->unit_count && dying.journal.header->phase != PHASE_UNSTARTED &&
            (dying.journal.header->process == death->process || death->is_guest)) {
            if (!first)
                first = group_of(&dying, 0);
            bool is_shared = dying.journal.header->sharing & SHARED_WITH_CHILD;
            if (!is_shared)
                add_sites(&dying);
            is_observed &= is_abrupt(&dying) && dying.is_whole && !is_shared;
        }
        file_unmap(file);
    }
    if (first)
        first->observed += is_observed;
    return first;
}

/* The counts may still be in a journal. */
static bool has_counts(struct counts_id id)
{
    uint32_t stamp;
    return origin_at(id.path, UINT64_MAX) + 1 <= id.origin + 1 &&
           (!gcno_stamp(gcno_beside(id.path), &stamp) || stamp == id.build);
}

const struct recorder gcov_recorder = {journal_has_magic, add_death, has_counts};
