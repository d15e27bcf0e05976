#include "tool/gcov/calls.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "tool/gcov/gcda.h"
#include "tool/gcov/gcno.h"
#include "tool/gcov/programs.h"
#include "tool/gcov/snapshot.h"
#include "tool/gcov/units.h"
#include "tool/system/subprocess.h"
#include "tool/system/terminal.h"
#include "tool/system/writing.h"

#include <errno.h>
#include <string.h>

#define HARMLESS_REMARKS "*,?prefer* *no?functions?found* *is?newer?than?notes* (the?message?is*"

enum {
    STATUS_OTHER_VERSION = 3,
    BATCH_UNITS = 50 /* keeps the command, and gcov's answer, small */
};

/* A unit with its .gcno. */
struct pair {
    struct unit unit;
    const char *gcno;
    const char *input; /* the .gcda that gcov gets */
};

struct pairs {
    struct pair *items;
    size_t count;
};

static struct bytes map_gcno(const struct pair *pair)
{
    struct bytes gcno;
    if (!file_map(pair->gcno, &gcno))
        fail("cannot read %s: %s", pair->gcno, strerror(errno));
    return gcno;
}

static struct pairs read_pairs(struct inventory *inventory)
{
    struct units units = units_read(inventory);
    struct pairs pairs = {0};
    for (size_t i = 0; i < units.count; i++) {
        const struct unit *unit = &units.items[i];
        const char *gcno = gcno_find(inventory, unit->path, gcda_header(unit->counts).stamp);
        uint32_t other_stamp;
        if (gcno)
            *ARENA_PUSH(pairs.items, pairs.count) = (struct pair){.unit = *unit, .gcno = gcno};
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

static void prepare_input(struct pair *pair)
{
    pair->input = pair->unit.path;
    if (pair->unit.as_on_disk && text_equal(pair->gcno, gcno_beside(pair->input)) &&
        text_ends(pair->input, ".gcda"))
        return;
    struct bytes gcno = map_gcno(pair);
    gcda_repair(&pair->unit.counts, gcno);
    pair->input = scratch_path("unit.gcda");
    write_file(pair->input, pair->unit.counts);
    write_file(gcno_beside(pair->input), gcno);
    file_unmap(gcno);
}

/* Each instance of a template has entries of its own, which committing adds up. */
static void add_file(struct source *source, const cJSON *file)
{
    for (const cJSON *entry = json_first(file, "functions"); entry; entry = entry->next)
        source_add(source, ITEM_FUNCTION,
                   (struct item){.line = (uint32_t)json_count_of(entry, "start_line"),
                                 .name = text_format("%s", json_text(entry, "name")),
                                 .count = json_count_of(entry, "execution_count")});
    for (const cJSON *entry = json_first(file, "lines"); entry; entry = entry->next) {
        struct item item = {.line = (uint32_t)json_count_of(entry, "line_number"),
                            .count = json_count_of(entry, "count")};
        source_add(source, ITEM_LINE, item);
        for (const cJSON *branch = json_first(entry, "branches"); branch; branch = branch->next) {
            item.count = json_count_of(branch, "count");
            source_add(source, ITEM_BRANCH, item);
            item.index++;
        }
    }
}

static void add_answer(struct coverage *coverage, const struct pair *pair, const char *text)
{
    cJSON *answer = json_parse_apart(text);
    if (!answer)
        fail("gcov did not give JSON for %s", pair->unit.path);
    const char *folder = json_text(answer, "current_working_directory");
    bool has_main = false;
    for (const cJSON *file = json_first(answer, "files"); file; file = file->next) {
        struct source *source =
            coverage_add_source(coverage, path_join(folder, json_text(file, "file")), pair->gcno);
        if (source)
            add_file(source, file);
        for (const cJSON *entry = json_first(file, "functions"); entry; entry = entry->next)
            has_main |= text_equal(json_text(entry, "name"), "main");
    }
    json_free_apart(answer);
    coverage_add_runs(coverage, pair->unit.runs, has_main);
}

/* gcov's status tells little: 11 gives 0 for a file that it cannot read, and 12 gives 3 for one
 * from another minor version, which it can. */
static const char *first_complaint(struct outcome outcome)
{
    struct list lines = text_split(outcome.errors, '\n');
    for (size_t i = 0; i < lines.count; i++)
        if (*lines.items[i] && !text_matches_any(lines.items[i], HARMLESS_REMARKS))
            return lines.items[i];
    return outcome.status && outcome.status != STATUS_OTHER_VERSION
               ? text_format("status %d", outcome.status)
               : NULL;
}

/* gcov answers with one line for each file. A batch that fails is halved. */
static void ask_gcov(struct coverage *coverage, struct inventory *data, const char *gcov,
                     struct pairs batch)
{
    struct arena_mark mark = arena_mark();
    struct list command = {0};
    list_add(&command, gcov);
    list_add_words(&command, "--json-format --stdout --branch-probabilities");
    for (size_t i = 0; i < batch.count; i++)
        list_add(&command, batch.items[i].input);
    struct outcome outcome = subprocess_try(command);
    struct list answers = text_split(buffer_text(&outcome.output), '\n');
    const char *complaint = first_complaint(outcome);
    size_t half = batch.count / 2;
    if (!complaint && answers.count == batch.count + 1) {
        for (size_t i = 0; i < batch.count; i++)
            add_answer(coverage, &batch.items[i], answers.items[i]);
        coverage_commit(coverage);
        arena_release(mark);
    } else if (half) {
        arena_release(mark);
        ask_gcov(coverage, data, gcov, (struct pairs){batch.items, half});
        ask_gcov(coverage, data, gcov, (struct pairs){batch.items + half, batch.count - half});
    } else {
        inventory_skip(data, batch.items[0].unit.path,
                       text_format("%s cannot read it: %s", path_base(gcov),
                                   complaint ? complaint : "no answer"));
    }
}

void gcov_collect(struct coverage *coverage, struct inventory *data, struct inventory *snapshot)
{
    struct pairs all = read_pairs(data);
    if (snapshot->gcda_files.count)
        subtract_snapshot(all, snapshot);
    for (int major = GCC_OLDEST; major <= GCC_NEWEST; major++) {
        struct pairs own = {0};
        for (size_t i = 0; i < all.count; i++)
            if (gcov_major(gcda_header(all.items[i].unit.counts).version) == major)
                *ARENA_PUSH(own.items, own.count) = all.items[i];
        const char *gcov = own.count ? gcov_program(major) : NULL;
        for (size_t done = 0; done < own.count; done += BATCH_UNITS) {
            struct pairs batch = {own.items + done, own.count - done};
            batch.count = batch.count < BATCH_UNITS ? batch.count : BATCH_UNITS;
            for (size_t i = 0; i < batch.count; i++)
                prepare_input(&batch.items[i]);
            ask_gcov(coverage, data, gcov, batch);
            if (own.count > BATCH_UNITS)
                terminal_progress("Reading counts", done + batch.count, own.count);
        }
    }
}
