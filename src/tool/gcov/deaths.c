#include "tool/gcov/deaths.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "format/journal.h"
#include "os/replace.h"
#include "tool/gcov/amendments.h"
#include "tool/gcov/calls.h"
#include "tool/gcov/gcda.h"
#include "tool/gcov/gcno.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A dying process's journal. */
struct scene {
    struct record *record;
    const struct death *death;
    const char *path;
    struct journal journal;
    struct unit_notes {
        struct bytes file;
        struct notes notes;
        bool is_read;
    } *units;
    struct halted {
        uint32_t unit;
        const struct noted_function *function;
        const struct journal_series *arcs;
        struct halt *halts;
        size_t count;
    } *functions;
    size_t function_count;
    bool is_explained;
};

static bool is_abrupt(const struct scene *scene)
{
    return scene->journal.header->phase == PHASE_RUNNING &&
           !text_equal(scene->death->cause, "exec");
}

static const struct notes *notes_of(const struct scene *scene, uint32_t index)
{
    const struct journal_unit *unit = &scene->journal.units[index];
    struct unit_notes *entry = &scene->units[index];
    if (!entry->is_read &&
        (file_map(gcno_beside(scene->journal.texts + unit->built_path), &entry->file) ||
         file_map(gcno_beside(scene->journal.texts + unit->path), &entry->file)))
        entry->notes = notes_read(entry->file);
    entry->is_read = true;
    entry->notes.count = entry->notes.stamp == unit->stamp ? entry->notes.count : 0;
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

/* Prefix maps may differ between the two, so the names' ends have to do. */
static bool is_same_file(const char *noted, const char *name)
{
    return text_equal(path_base(noted), path_base(name));
}

/* How well a function fits a position, whose function has `symbol` if that is not NULL. 0 is not at
 * all. */
static uint64_t fitness(const struct noted_function *function, const struct position *position,
                        const char *symbol)
{
    if (position->line < function->first_line || position->line > function->last_line ||
        !is_same_file(function->file, position->name))
        return 0;
    bool is_named = text_equal(function->name, position->function) ||
                    (symbol && text_equal(function->name, text_field(symbol, "", ".")));
    return (uint64_t)is_named << 32 | function->first_line;
}

static bool is_likely_unit(const struct scene *scene, uint32_t index, const struct code_site *site)
{
    const char *stem = text_field(path_base(site->unit), "", ".");
    return strstr(path_base(scene->journal.texts + scene->journal.units[index].built_path), stem) !=
           NULL;
}

static struct halted find_function(const struct scene *scene, const struct code_site *site,
                                   size_t level)
{
    struct halted best = {0};
    uint64_t highest = 0;
    bool has_likely = false;
    for (int pass = 0; pass < 2 && !has_likely; pass++) {
        for (uint32_t unit = 0; unit < scene->journal.header->unit_count; unit++) {
            const struct notes *notes =
                pass || is_likely_unit(scene, unit, site) ? notes_of(scene, unit) : NULL;
            for (size_t i = 0; notes && i < notes->count; i++) {
                const struct noted_function *function = &notes->functions[i];
                uint64_t fit = fitness(function, &site->positions[level],
                                       level + 1 == site->count ? site->symbol : NULL);
                const struct journal_series *arcs =
                    fit > highest ? arcs_of(&scene->journal, unit, function->identity) : NULL;
                has_likely |= is_same_file(function->file, site->unit) || arcs;
                best = arcs ? (struct halted){unit, function, arcs, NULL, 0} : best;
                highest = arcs ? fit : highest;
            }
        }
    }
    return best;
}

/* The file's name in the function's lines; NULL if it has no such line. */
static const char *find_line(const struct noted_function *function, const struct position *position)
{
    struct block_lines lines = notes_lines(function);
    for (size_t i = 0; i < lines.count; i++)
        if (lines.items[i].line == position->line &&
            is_same_file(lines.items[i].file, position->name))
            return lines.items[i].file;
    return NULL;
}

static void add_halt(struct scene *scene, struct halted found, struct halt halt)
{
    struct halted *halted = scene->functions;
    while (halted < scene->functions + scene->function_count && halted->function != found.function)
        halted++;
    if (halted == scene->functions + scene->function_count) {
        halted = ARENA_PUSH(scene->functions, scene->function_count);
        *halted = found;
    }
    *ARENA_PUSH(halted->halts, halted->count) = halt;
}

static bool may_have_counters(const struct scene *scene, const struct code_site *site)
{
    if (site->symbol && text_matches_any(site->symbol, "_start __pcc_* __gcov_* __wrap_*"))
        return false;
    for (uint32_t unit = 0; site->symbol && unit < scene->journal.header->unit_count; unit++) {
        const struct notes *notes = notes_of(scene, unit);
        for (size_t i = 0; i < notes->count; i++)
            if (text_equal(notes->functions[i].name, text_field(site->symbol, "", ".")))
                return true;
    }
    return !site->symbol;
}

/* What was inlined before it got its counters is in the graph of its caller. */
static void place_site(struct scene *scene, const struct unfinished *unfinished)
{
    const struct code_site *site = unfinished->site;
    if (!site->count || !site->positions[0].line)
        scene->is_explained &= !may_have_counters(scene, site);
    for (size_t level = 0; level < site->count && site->positions[level].line; level++) {
        const struct position *position = &site->positions[level];
        struct halt halt = {NULL, position->line, level || site->is_call, unfinished->count, NULL,
                            NULL};
        struct halted found = {0};
        size_t outer = site->count;
        while (!halt.file && outer-- > level) {
            found = find_function(scene, site, outer);
            halt.file = found.function ? find_line(found.function, position) : NULL;
        }
        if (halt.file)
            add_halt(scene, found, halt);
        else if (found.function)
            scene->is_explained = false;
        level = halt.file ? outer : level;
    }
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

static struct group *group_of(const struct scene *scene, uint32_t index)
{
    const struct journal_unit *unit = &scene->journal.units[index];
    const char *path = unit_path(text_format("%s", scene->journal.texts + unit->path));
    uint64_t origin = origin_at(path, journal_origin(&scene->journal));
    return record_group(scene->record,
                        text_format("gcov %08" PRIx32 " %016" PRIx64 " %s", unit->stamp, origin,
                                    list_join(text_split(path, '\n'), "?")),
                        path);
}

/* Recovery would repair these counters in their sum with other runs', where no one could tell by
 * how much. */
static uint64_t inherited(const struct journal *journal, size_t word)
{
    const uint64_t *copy = journal->ledger ? journal->inherited : journal->folded;
    return copy ? copy[word] : 0;
}

/* Recovery would repair these counters in their sum with other runs', where no one could tell by
 * how much. */
static void store_repaired(const struct scene *scene, const struct journal_series *arcs,
                           uint64_t *values)
{
    const struct journal *journal = &scene->journal;
    struct pcc_file file;
    for (size_t i = 0; i < arcs->word_count; i++)
        values[i] += inherited(journal, arcs->first_word + i);
    size_t size = 8 * (size_t)arcs->word_count;
    if (memcmp(values, journal->live + arcs->first_word, size) != 0 &&
        pcc_open(&file, scene->path, PCC_UPDATE) == 0) {
        pcc_write(&file, journal->header->counters + 8 * (uint64_t)arcs->first_word, values, size);
        pcc_close(&file);
    }
}

/* clang's graphs are solved by the report itself, which needs only the places. */
static void explain(struct scene *scene, const struct halted *halted)
{
    const struct journal *journal = &scene->journal;
    size_t count = halted->arcs->word_count;
    struct run_counters counters = {arena_allocate(count, sizeof(uint64_t)), count,
                                    is_abrupt(scene)};
    for (size_t i = 0, word = halted->arcs->first_word; i < count; i++, word++)
        counters.values[i] = journal->live[word] - inherited(journal, word);
    struct flow_graph graph;
    const int64_t *truth = flow_graph_read(&graph, halted->function)
                               ? halts_place(&graph, halted->halts, halted->count, counters)
                               : NULL;
    scene->is_explained &= truth != NULL;
    if (!truth)
        return;
    struct group *group = graph.by_clang ? group_of(scene, halted->unit) : NULL;
    for (size_t i = 0; group && i < halted->count; i++)
        record_add_row(
            scene->record, group,
            halt_text(halted->function, (size_t)(halted->halts[i].place - graph.places.items)),
            halted->halts[i].count);
    if (group)
        return;

    struct amendments amendments =
        halts_amend(&graph, halted->halts, halted->count, truth, counters);
    if (counters.may_repair)
        store_repaired(scene, halted->arcs, counters.values);
    group = amendments.count ? group_of(scene, halted->unit) : NULL;
    for (size_t i = 0; i < amendments.count; i++)
        record_add_row(scene->record, group,
                       amendment_text(&amendments.items[i], halted->function->name),
                       amendments.items[i].amount);
}

static void study(struct scene *scene)
{
    const struct journal *journal = &scene->journal;
    const struct death *death = scene->death;
    scene->units = arena_allocate(journal->header->unit_count, sizeof *scene->units);
    for (size_t i = 0; i < death->unfinished_count; i++)
        if (death->unfinished[i].count && file_is_same(death->unfinished[i].site->module,
                                                       journal->texts + journal->header->module))
            place_site(scene, &death->unfinished[i]);
    for (size_t i = 0; i < scene->function_count; i++)
        explain(scene, &scene->functions[i]);
    for (uint32_t i = 0; i < journal->header->unit_count; i++) {
        scene->is_explained &=
            !scene->units[i].is_read || scene->units[i].notes.stamp == journal->units[i].stamp;
        file_unmap(scene->units[i].file);
    }
}

/* A run is counted once, in the first unit of its first journal.  */
void gcov_record_death(struct record *record, const struct death *death)
{
    struct group *first = NULL;
    bool is_explained = death->is_whole;
    for (const struct shared_part *part = death->parts; part < death->parts + death->part_count;
         part++) {
        struct scene scene = {
            .record = record, .death = death, .path = part->path, .is_explained = true};
        struct bytes file;
        if (part->offset || !file_map(part->path, &file))
            continue;
        if (!pcc_journal_read(&scene.journal, (void *)file.data, file.size) &&
            scene.journal.header->unit_count && scene.journal.header->phase != PHASE_UNSTARTED &&
            scene.journal.header->process == death->process) {
            first = first ? first : group_of(&scene, 0);
            is_explained &= is_abrupt(&scene);
            if (!scene.journal.header->shared)
                study(&scene);
            is_explained &= scene.is_explained && !scene.journal.header->shared;
        }
        file_unmap(file);
    }
    if (first) {
        first->explained += is_explained;
        record_add_death(record, first, death);
    }
}

/* False for a group of another format. */
static bool read_key(const struct group *group, uint32_t *stamp, uint64_t *origin)
{
    char *rest = (char *)text_after(group->key, "gcov ");
    if (!rest)
        return false;
    *stamp = (uint32_t)strtoul(rest, &rest, 16);
    *origin = strtoull(rest, NULL, 16);
    return true;
}

/* The counts may still be in a journal. */
bool gcov_has_counts_of(const struct group *group)
{
    uint32_t stamp;
    uint32_t present;
    uint64_t origin;
    return read_key(group, &stamp, &origin) &&
           origin_at(group->path, UINT64_MAX) + 1 <= origin + 1 &&
           (!gcno_stamp(gcno_beside(group->path), &present) || present == stamp);
}

/* A file that has been moved is known by its stamp, and by the end of its path. */
static struct pair *find_pair(const struct map *by_path, struct pairs pairs,
                              const struct group *group, uint32_t stamp)
{
    struct pair *best = map_get(by_path, text_bytes(group->path));
    if (best || file_status(group->path).kind != FILE_MISSING)
        return best;
    size_t longest = strlen(path_base(group->path));
    for (struct pair *pair = pairs.items; pair < pairs.items + pairs.count; pair++) {
        size_t shared = path_shared_ending(pair->unit.path, group->path);
        if (shared > longest && gcda_header(pair->unit.counts).stamp == stamp) {
            best = pair;
            longest = shared;
        }
    }
    return best;
}

uint64_t deaths_attach(struct report_data *report, struct pairs pairs)
{
    struct map by_path = {0};
    uint64_t explained = 0;
    for (size_t i = 0; i < pairs.count && report->deaths.count; i++)
        *map_place(&by_path, text_bytes(pairs.items[i].unit.path)) = &pairs.items[i];
    for (size_t i = 0; i < report->deaths.count; i++) {
        struct group *group = report->deaths.groups[i];
        uint32_t stamp;
        uint64_t origin;
        struct pair *pair =
            read_key(group, &stamp, &origin) ? find_pair(&by_path, pairs, group, stamp) : NULL;
        if (!pair || gcda_header(pair->unit.counts).stamp != stamp || pair->unit.origin > origin)
            continue;
        explained += group->explained;
        report_add_deaths(report, group, pair->gcno);
        for (size_t row = 0; row < group->row_count; row++)
            pair_add_row(pair, &group->rows[row]);
    }
    map_free(&by_path);
    return explained;
}
