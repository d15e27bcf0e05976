#include "tool/gcov/asking.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "tool/gcov/answer.h"
#include "tool/gcov/gcda.h"
#include "tool/gcov/gcno.h"
#include "tool/gcov/graph_counts.h"
#include "tool/gcov/programs.h"
#include "tool/system/subprocess.h"
#include "tool/system/terminal.h"
#include "tool/system/writing.h"

#include <errno.h>
#include <string.h>

#define HARMLESS_REMARKS "*,?prefer* *no?functions?found* *is?newer?than?notes* (the?message?is*"
#define NO_COUNTS_REMARK "*assuming?not?executed*"

enum {
    STATUS_OTHER_VERSION = 3,
    BATCH_UNITS = 50, /* keeps the command short */
    MOST_AT_ONCE = 64
};

struct asking {
    struct coverage *coverage, *own_runs;
    struct inventory *data;
    const char *gcov;
};

void pair_add_row(struct pair *pair, struct row *row)
{
    struct row **sum = (struct row **)map_place(&pair->amendments, text_bytes(row->text));
    if (*sum) {
        (*sum)->count += row->count;
        return;
    }
    pair->rows = (struct row **)arena_grow((void *)pair->rows, pair->row_count, sizeof(void *));
    pair->rows[pair->row_count++] = *sum = row;
}

/* The path of a .gcda that has the unit's counts, and its .gcno beside it. */
static const char *prepare_input(const struct pair *pair)
{
    struct unit unit = pair->unit;
    if (unit.as_on_disk && text_equal(pair->gcno, gcno_beside(unit.path)) &&
        text_ends(unit.path, ".gcda"))
        return unit.path;
    struct bytes gcno;
    if (!file_map(pair->gcno, &gcno))
        fail("cannot read %s: %s", pair->gcno, strerror(errno));
    const char *input = scratch_path("unit.gcda");
    if (unit.counts.size) {
        gcda_repair(&unit.counts, gcno);
        write_file(input, unit.counts);
    }
    write_file(gcno_beside(input), gcno);
    file_unmap(gcno);
    return input;
}

static struct subprocess start_batch(const struct asking *asking, struct pairs batch)
{
    struct arena_mark mark = arena_mark();
    struct list command = {0};
    list_add(&command, asking->gcov);
    list_add_words(&command, "--json-format --stdout --branch-probabilities");
    for (size_t i = 0; i < batch.count; i++)
        list_add(&command, prepare_input(&batch.items[i]));
    struct subprocess subprocess = subprocess_start(command);
    arena_release(mark);
    return subprocess;
}

/* gcov's status tells little: 11 gives 0 for a file that it cannot read, and 12 gives 3 for one
 * from another minor version, which it can. */
static const char *first_complaint(struct outcome outcome, bool has_counts)
{
    struct list lines = text_split(outcome.errors, '\n');
    for (size_t i = 0; i < lines.count; i++)
        if (*lines.items[i] && !text_matches_any(lines.items[i], HARMLESS_REMARKS) &&
            (has_counts || !text_matches(lines.items[i], NO_COUNTS_REMARK)))
            return lines.items[i];
    return outcome.status && outcome.status != STATUS_OTHER_VERSION
               ? text_format("status %d", outcome.status)
               : NULL;
}

static size_t count_lines(FILE *stream)
{
    size_t count = 0;
    char chunk[16384];
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, stream));)
        for (size_t i = 0; i < size; i++)
            count += chunk[i] == '\n';
    return fseek(stream, 0, SEEK_SET) == 0 ? count : 0;
}

/* gcov answers with one line for each file. A batch that fails is halved. */
static void finish_batch(const struct asking *asking, struct pairs batch,
                         struct subprocess subprocess)
{
    struct arena_mark mark = arena_mark();
    const char *complaint =
        first_complaint(subprocess_finish(subprocess), batch.items[0].unit.counts.size);
    if (!complaint && count_lines(subprocess.output) != batch.count)
        complaint = "no answer";
    for (const struct pair *pair = batch.items; !complaint && pair < batch.items + batch.count;
         pair++) {
        bool has_main = answer_add(asking->coverage, stream_take_line(subprocess.output),
                                   pair->gcno, pair->amendments.count ? &pair->amendments : NULL);
        coverage_add_runs(asking->coverage, pair->unit.runs, has_main);
        coverage_add_runs(asking->own_runs, pair->unit.runs, has_main);
        arena_release(mark);
    }
    fclose(subprocess.output);
    if (complaint && batch.count == 1 && asking->data)
        inventory_skip(asking->data,
                       batch.items[0].unit.counts.size ? batch.items[0].unit.path
                                                       : batch.items[0].gcno,
                       text_format("%s cannot read it: %s", path_base(asking->gcov), complaint));
    arena_release(mark);
    struct pairs halves[] = {{batch.items, batch.count / 2},
                             {batch.items + batch.count / 2, batch.count - batch.count / 2}};
    for (int i = 0; complaint && batch.count > 1 && i < 2; i++)
        finish_batch(asking, halves[i], start_batch(asking, halves[i]));
}

static void ask_one_gcov(const struct asking *asking, struct pairs all)
{
    size_t cores = process_core_count() < MOST_AT_ONCE ? process_core_count() : MOST_AT_ONCE;
    size_t size = all.count / cores < BATCH_UNITS ? (all.count + cores - 1) / cores : BATCH_UNITS;
    size_t batch_count = (all.count + size - 1) / size;
    struct pairs batches[MOST_AT_ONCE];
    struct subprocess running[MOST_AT_ONCE];
    for (size_t started = 0, done = 0; done < batch_count; done++) {
        for (; started < batch_count && started - done < cores; started++) {
            size_t left = all.count - started * size;
            batches[started % cores] =
                (struct pairs){all.items + started * size, left < size ? left : size};
            running[started % cores] = start_batch(asking, batches[started % cores]);
        }
        finish_batch(asking, batches[done % cores], running[done % cores]);
        if (all.count > BATCH_UNITS)
            terminal_progress("Reading counts", done * size + batches[done % cores].count,
                              all.count);
    }
}

static void solve_unit(const struct asking *asking, const struct pair *pair)
{
    struct arena_mark mark = arena_mark();
    struct graph_unit unit = {pair->gcno, {0}, pair->unit.counts, &pair->amendments, false};
    const char *problem = file_map(pair->gcno, &unit.notes)
                              ? graph_counts_add(asking->coverage, &unit)
                              : strerror(errno);
    if (!problem) {
        coverage_add_runs(asking->coverage, pair->unit.runs, unit.has_main);
        coverage_add_runs(asking->own_runs, pair->unit.runs, unit.has_main);
    } else if (asking->data) {
        inventory_skip(asking->data, unit.counts.size ? pair->unit.path : pair->gcno, problem);
    }
    file_unmap(unit.notes);
    arena_release(mark);
}

static bool needs_no_gcov(const struct coverage *coverage, const struct pair *pair)
{
    return gcov_is_clang(pair->version) || coverage->selection.wants_only_hits;
}

struct runs gcov_ask(struct coverage *coverage, struct inventory *data, struct pairs all)
{
    struct coverage own_runs = {0};
    for (size_t i = 0; i < all.count; i++)
        if (needs_no_gcov(coverage, &all.items[i]))
            solve_unit(&(struct asking){coverage, &own_runs, data, NULL}, &all.items[i]);
    for (int major = GCC_OLDEST; major <= GCC_NEWEST; major++) {
        struct pairs own = {0};
        for (size_t i = 0; i < all.count; i++)
            if (gcov_major(all.items[i].version) == major &&
                !needs_no_gcov(coverage, &all.items[i]))
                *ARENA_PUSH(own.items, own.count) = all.items[i];
        const char *gcov = own.count ? gcov_program(major, data != NULL) : NULL;
        if (gcov)
            ask_one_gcov(&(struct asking){coverage, &own_runs, data, gcov}, own);
    }
    return coverage_runs(&own_runs);
}
