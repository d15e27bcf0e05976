#include "tool/collect/collect.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "binary/gcno.h"
#include "tool/collect/gcov/leftovers.h"
#include "tool/collect/gcov/unit_counts.h"
#include "tool/read/gcov/gcda.h"
#include "tool/store/gcov/gcno.h"
#include "tool/store/gcov/snapshot.h"
#include "tool/store/gcov/units.h"
#include "tool/system/terminal.h"

#include <errno.h>
#include <string.h>

/* gcc 11 leaves these, empty, when it optimises a link. */
#define LINK_TIME_NOTES "*.wpa.gcno *.ltrans.gcno"

enum {
    PROGRESS_STEP = 500
};

/* A unit with its .gcno. */
struct pair {
    struct unit unit;
    const char *gcno;
    struct corrections *corrections; /* NULL if it has none */
};

struct pairs {
    struct pair *items;
    size_t count;
};

/* `rebuilt` gets the .gcno of each unit whose counts are of an earlier build. */
static void set_aside_stale(struct report_data *report, struct list *rebuilt, const char *gcda,
                            const char *gcno)
{
    list_add(rebuilt, gcno);
    (report->wants_idle ? inventory_pass_over : inventory_skip)(report->data, gcda, NOTES_STALE);
}

static struct pairs read_pairs(struct report_data *report, struct list *rebuilt)
{
    struct inventory *inventory = report->data;
    struct units units = units_read(inventory);
    struct pairs pairs = {0};
    for (size_t i = 0; i < units.count; i++) {
        const struct unit *unit = &units.items[i];
        const char *gcno = gcno_find(inventory, unit->path, gcda_header(unit->counts).stamp);
        const char *later = gcno ? NULL : gcno_of_later_build(inventory, unit->path);
        if (gcno && leftover_is_unit(report, unit->path, gcno)) {
            inventory_pass_over(inventory, unit->path,
                                "its source has been removed, and no program has its code; "
                                "'profcc-data clean' removes it");
        } else if (gcno) {
            *ARENA_PUSH(pairs.items, pairs.count) = (struct pair){.unit = *unit, .gcno = gcno};
        } else if (later) {
            set_aside_stale(report, rebuilt, unit->path, later);
        } else {
            inventory_skip(inventory, unit->path,
                           "found no .gcno for it; build with --coverage, or say where the build "
                           "is with --path-map");
        }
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

/* A file that has been moved is known by its stamp, and by the end of its path. */
static struct pair *find_pair(const struct map *by_path, struct pairs pairs, struct counts_id id)
{
    struct pair *best = map_get(by_path, text_bytes(id.path));
    if (best || file_status(id.path).kind != FILE_MISSING)
        return best;
    size_t longest = strlen(path_base(id.path));
    for (struct pair *pair = pairs.items; pair < pairs.items + pairs.count; pair++) {
        size_t shared = path_shared_ending(pair->unit.path, id.path);
        if (shared > longest && gcda_header(pair->unit.counts).stamp == id.build) {
            best = pair;
            longest = shared;
        }
    }
    return best;
}

static struct corrections *corrections_of(struct pair *pair)
{
    if (!pair->corrections)
        pair->corrections = arena_allocate(1, sizeof *pair->corrections);
    return pair->corrections;
}

static void attach_deaths(struct report_data *report, struct pairs pairs)
{
    struct map by_path = {0};
    for (size_t i = 0; i < pairs.count && report->deaths.count; i++)
        *map_place(&by_path, text_bytes(pairs.items[i].unit.path)) = &pairs.items[i];
    for (size_t i = 0; i < report->deaths.count; i++) {
        const struct group *group = report->deaths.groups[i];
        struct pair *pair =
            group->id.format == COUNTS_GCOV ? find_pair(&by_path, pairs, group->id) : NULL;
        if (pair && gcda_header(pair->unit.counts).stamp == group->id.build &&
            pair->unit.origin <= group->id.origin)
            corrections_add(corrections_of(pair), group, &report->coverage, pair->gcno);
    }
    map_free(&by_path);
}

static int compare_notes(const void *left, const void *right)
{
    const struct pair *one = left;
    const struct pair *other = right;
    int order = strcmp(one->gcno, other->gcno);
    return order ? order : strcmp(one->unit.path, other->unit.path);
}

/* Each named run has files of its own, and one graph serves for their sum. */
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
        sum->unit.has_raced |= pair->unit.has_raced;
        runs_add(&sum->unit.runs, pair->unit.runs);
        if (pair->corrections) {
            struct corrections *all = corrections_of(sum);
            record_add_rows(&all->index, &all->sum, &pair->corrections->sum, 1);
            corrections_close(pair->corrections);
        }
    }
    return (struct pairs){pairs.items, kept};
}

/* With `data`, a unit that cannot be read is skipped under the name `path`. Stale counts may have
 * the right stamp, since clang's stays the same when only lines move. */
static bool add_unit(struct coverage *coverage, struct unit_files *files, struct inventory *data,
                     const char *path)
{
    struct arena_mark mark = arena_mark();
    const char *problem =
        file_map(files->gcno, &files->notes) ? unit_counts_add(coverage, files) : strerror(errno);
    files->is_stale = problem && text_equal(problem, NOTES_STALE);
    if (problem && data && !files->is_stale)
        inventory_skip(data, path, problem);
    else if (data && files->has_lines_past_limit)
        inventory_skip(
            data, path,
            text_format("it has lines past number %d; its other lines count", SOURCE_LAST_LINE));
    file_unmap(files->notes);
    arena_release(mark);
    return !problem;
}

/* A run is observed in one unit and may be left uncorrected in another, so they are judged
 * together. Returns the pairs that are not stale. */
static struct pairs add_pairs(struct report_data *report, struct pairs pairs, struct list *rebuilt)
{
    struct coverage *coverage = &report->coverage;
    struct coverage own_runs = {0};
    struct corrections total = {0};
    struct runs of_clang = {0};
    struct list orphans = {0};
    size_t programs = 0;
    size_t kept = 0;
    for (size_t i = 0; i < pairs.count; i++) {
        struct pair *pair = &pairs.items[i];
        struct corrections none = {0};
        struct unit_files files = {.gcno = pair->gcno,
                                   .counts = pair->unit.counts,
                                   .is_unsteady = !pair->unit.as_on_disk,
                                   .corrections = pair->corrections ? pair->corrections : &none,
                                   .has_raced = pair->unit.has_raced,
                                   .has_unfinished_runs =
                                       pair->unit.runs.abrupt || pair->unit.runs.live,
                                   .texts = report->texts,
                                   .built_files = report->data->built_files};
        if (add_unit(coverage, &files, report->data, pair->unit.path)) {
            coverage_add_runs(coverage, pair->unit.runs, files.has_main);
            coverage_add_runs(&own_runs, pair->unit.runs, files.has_main);
            programs += files.has_main;
            if (files.lacks_main_source)
                list_add(&orphans, pair->unit.path);
            if (pair->unit.has_raced)
                list_add(&coverage->raced, pair->unit.path);
        }
        if (gcov_is_clang(gcda_header(pair->unit.counts).version))
            runs_raise(&of_clang, pair->unit.runs);
        total.sum.observed += files.corrections->sum.observed;
        total.unplaced += files.corrections->unplaced;
        corrections_close(files.corrections);
        if (files.is_stale)
            set_aside_stale(report, rebuilt, pair->unit.path, pair->gcno);
        else
            pairs.items[kept++] = *pair;
        if (pairs.count >= PROGRESS_STEP && (i % PROGRESS_STEP == 0 || i + 1 == pairs.count))
            terminal_progress("Reading counts", i + 1, pairs.count);
    }
    for (size_t i = 0; i < orphans.count && programs > 1; i++)
        inventory_skip(
            report->data, orphans.items[i],
            "only in part: its program's source has been removed, but the counts of its runs "
            "cannot be told from the others; run the tests again with 'profcc-data run --clean'");
    uint64_t uncorrected = corrections_uncorrected_runs(&total, coverage_runs(&own_runs).abrupt);
    coverage_add_runs(coverage, (struct runs){.uncorrected = uncorrected}, true);
    coverage->has_unsound_arcs |= of_clang.live || (of_clang.abrupt && uncorrected);
    return (struct pairs){pairs.items, kept};
}

static bool add_identity(struct map *files, const char *path)
{
    struct file_identity identity = file_identity(path);
    return map_add(files, KEY_OF(identity));
}

/* A .gcno whose .gcda has been skipped is no sign of code that never ran. */
static void add_idle(struct report_data *report, struct list rebuilt, struct list found,
                     struct pairs ran)
{
    struct list gcno_files = {0};
    list_extend(&gcno_files, rebuilt);
    list_extend(&gcno_files, found);
    struct map used = {0};
    for (size_t i = 0; i < ran.count; i++)
        add_identity(&used, ran.items[i].gcno);
    for (size_t i = 0; i < gcno_files.count; i++) {
        const char *gcno = gcno_files.items[i];
        if (text_matches_any(gcno, LINK_TIME_NOTES) || !add_identity(&used, gcno) ||
            (i >= rebuilt.count && !report->data->options->names.count &&
             file_status(text_format("%.*sgcda", (int)strlen(gcno) - 4, gcno)).kind !=
                 FILE_MISSING) ||
            leftover_is_idle(&report->idle, gcno))
            continue;
        struct unit_files files = {.gcno = path_absolute(gcno),
                                   .texts = report->texts,
                                   .corrections = &(struct corrections){0}};
        add_unit(&report->idle, &files, report->wants_idle ? report->data : NULL, files.gcno);
    }
    map_free(&used);
}

void collect_gcov(struct report_data *report)
{
    struct list gcno_files = report->data->gcno_files; /* the search for a unit's own adds others */
    struct list rebuilt = {0};
    struct pairs ran = read_pairs(report, &rebuilt);
    if (report->snapshot->gcda_files.count)
        subtract_snapshot(ran, report->snapshot);
    attach_deaths(report, ran);
    ran = add_pairs(report, sum_by_notes(ran), &rebuilt);
    if (!report->coverage.selection.wants_only_hits)
        add_idle(report, rebuilt, gcno_files, ran);
}
