#include "tool/gcov/calls.h"

#include <string.h>

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "tool/gcov/asking.h"
#include "tool/gcov/deaths.h"
#include "tool/gcov/gcda.h"
#include "tool/gcov/gcno.h"
#include "tool/gcov/snapshot.h"

static struct pairs read_pairs(struct inventory *inventory)
{
    struct units units = units_read(inventory);
    struct pairs pairs = {0};
    for (size_t i = 0; i < units.count; i++) {
        const struct unit *unit = &units.items[i];
        const char *gcno = gcno_find(inventory, unit->path, gcda_header(unit->counts).stamp);
        uint32_t other_stamp;
        if (gcno)
            *ARENA_PUSH(pairs.items, pairs.count) =
                (struct pair){*unit, gcno, gcda_header(unit->counts).version, {0}, NULL, 0};
        else if (gcno_stamp(gcno_beside(unit->path), &other_stamp))
            fail("%s is stale: its .gcno is of another build; link and run the program again, or "
                 "remove old counts with 'profcc-data clean'",
                 unit->path);
        else
            inventory_skip(inventory, unit->path,
                           "found no .gcno for it; build with --coverage, or say where the build "
                           "is with --path-map");
    }
    return pairs;
}

/* Returns whether the snapshot has the unit. */
static bool subtract(struct unit *unit, struct inventory *snapshot, struct list cleaned)
{
    struct unit earlier = {.path = snapshot_copy_of(snapshot->paths.items[0], unit->path)};
    const char *problem = unit_read_file(&earlier);
    if (problem)
        inventory_skip(snapshot, earlier.path, problem);
    if (!earlier.counts.size || list_search(cleaned, unit->path))
        return earlier.counts.size != 0;
    if (gcda_header(earlier.counts).stamp != gcda_header(unit->counts).stamp)
        fail("%s has been rebuilt since the snapshot; take a new snapshot", unit->path);
    if (!gcda_subtract(&unit->counts, earlier.counts))
        fail(COUNTS_WENT_DOWN, unit->path);
    unit->as_on_disk = false;
    return true;
}

static void subtract_snapshot(struct pairs pairs, struct inventory *snapshot)
{
    struct list cleaned = snapshot_cleaned(snapshot->paths.items[0]);
    bool related = !pairs.count;
    for (size_t i = 0; i < pairs.count; i++)
        related |= subtract(&pairs.items[i].unit, snapshot, cleaned);
    if (!related)
        warn("the snapshot has none of these .gcda files, so all of their counts are taken as new");
}

static bool add_identity(struct map *files, const char *path)
{
    struct file_identity identity = file_identity(path);
    return map_add(files, KEY_OF(identity));
}

/* A .gcno whose .gcda has been skipped is no sign of code that never ran. */
static struct pairs find_idle(struct list gcno_files, struct pairs ran)
{
    struct pairs idle = {0};
    struct map used = {0};
    for (size_t i = 0; i < ran.count; i++)
        add_identity(&used, ran.items[i].gcno);
    for (size_t i = 0; i < gcno_files.count; i++) {
        const char *gcno = gcno_files.items[i];
        const char *gcda = text_format("%.*sgcda", (int)text_bytes(gcno).size - 4, gcno);
        uint32_t version;
        if (add_identity(&used, gcno) && file_status(gcda).kind == FILE_MISSING &&
            gcno_version(gcno, &version))
            *ARENA_PUSH(idle.items, idle.count) =
                (struct pair){{.path = path_absolute(gcda), .as_on_disk = true},
                              path_absolute(gcno),
                              version,
                              {0},
                              NULL,
                              0};
    }
    map_free(&used);
    return idle;
}

static int compare_notes(const void *left, const void *right)
{
    const struct pair *one = left;
    const struct pair *other = right;
    int order = strcmp(one->gcno, other->gcno);
    return order ? order : strcmp(one->unit.path, other->unit.path);
}

/* Each named run has files of its own, and gcov takes far longer to read them than we to add them.
 */
static struct pairs sum_by_notes(struct pairs pairs)
{
    size_t kept = 0;
    array_sort(pairs.items, pairs.count, sizeof *pairs.items, compare_notes);
    for (struct pair *pair = pairs.items; pair < pairs.items + pairs.count; pair++) {
        struct pair *sum = kept ? &pairs.items[kept - 1] : NULL;
        if (!sum || !text_equal(sum->gcno, pair->gcno) ||
            !gcda_add(&sum->unit.counts, pair->unit.counts)) {
            pairs.items[kept++] = *pair;
            continue;
        }
        sum->unit.as_on_disk = false;
        runs_add(&sum->unit.runs, pair->unit.runs);
        for (size_t i = 0; i < pair->row_count; i++)
            pair_add_row(sum, pair->rows[i]);
        map_free(&pair->amendments);
    }
    return (struct pairs){pairs.items, kept};
}

void gcov_collect(struct report_data *report)
{
    struct list gcno_files = report->data->gcno_files; /* the search for a unit's own adds others */
    struct pairs ran = read_pairs(report->data);
    if (report->snapshot->gcda_files.count)
        subtract_snapshot(ran, report->snapshot);
    uint64_t explained = deaths_attach(report, ran);
    ran = sum_by_notes(ran);
    struct runs runs = gcov_ask(&report->coverage, report->data, ran);
    runs.uncorrected = runs.abrupt > explained ? runs.abrupt - explained : 0;
    for (const struct pair *pair = ran.items; pair < ran.items + ran.count; pair++)
        report->coverage.has_unsound_arcs |=
            gcov_is_clang(pair->version) &&
            (pair->unit.runs.live || (pair->unit.runs.abrupt && runs.uncorrected));
    coverage_add_runs(&report->coverage, (struct runs){.uncorrected = runs.uncorrected}, true);
    for (size_t i = 0; i < ran.count; i++)
        map_free(&ran.items[i].amendments);
    if (!report->coverage.selection.wants_only_hits)
        gcov_ask(&report->idle, report->wants_idle ? report->data : NULL,
                 find_idle(gcno_files, ran));
}
