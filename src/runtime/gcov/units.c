#include "runtime/gcov/units.h"

#include "format/gcda_calls.h"
#include "os/os.h"
#include "os/report.h"
#include "runtime/gcov/gcc_units.h"
#include "runtime/gcov/paths.h"
#include "runtime/process/left_calls.h"
#include "runtime/process/module.h"

/* gcc gives a value site three counters. The last holds the address of our `struct site`. */
enum {
    GCC_SITE_WORDS = 3
};

/* A guess at a function that another program may have put in the same .gcda. */
enum {
    ABSENT_FUNCTION_WORDS = 16
};

static struct gcc_unit *units;
static struct pcc_pages own_pages;
static uint64_t *bound;
static const char *stray;
static bool closed, has_sites, has_clang_units;

static const char *const *name_of(const struct gcc_unit *unit)
{
    size_t words = gcov_major(unit->version) < 12 ? 1 : 2;
    return (void *)((char *)unit->stamp_and_checksum + pcc_round_up(4 * words, sizeof(void *)));
}

static unsigned kinds_of(const struct gcc_unit *unit)
{
    return 8 + (gcov_major(unit->version) >= 14) + (gcov_major(unit->version) >= 15);
}

static bool has_kind(const struct gcc_unit *unit, unsigned kind)
{
    return name_of(unit)[1 + kind] != NULL;
}

static const struct gcc_functions *functions_of(const struct gcc_unit *unit)
{
    return (const void *)(name_of(unit) + 1 + kinds_of(unit));
}

void __gcov_init(void *unit)
{
    static struct pcc_text module;
    struct gcc_unit *added = unit;
    if (gcov_is_known(added->version) && !closed) {
        has_clang_units |= gcov_is_clang(added->version);
        added->next = units;
        if (functions_of(added)->count)
            units = added;
        return;
    }
    int saved = pcc_enter();
    pcc_module_find();
    pcc_module_path(&module);
    pcc_report(module.bytes,
               closed ? "an object registered its counters too late"
                      : "an object is not in the format of " KNOWN_GCCS ", or in clang's",
               0, "its counts are not recorded");
    pcc_leave(saved);
}

/* The module's end comes later, after every destructor. */
void __gcov_exit(void)
{
}

void __gcov_merge_add(void)
{
}

void __gcov_merge_ior(void)
{
}

void __gcov_merge_topn(void)
{
}

void __gcov_merge_time_profile(void)
{
}

bool pcc_units_close(struct pcc_pages pages)
{
    own_pages = pages;
    closed = true;
    return units != NULL;
}

bool pcc_units_are_clangs(void)
{
    return has_clang_units;
}

const char *pcc_units_stray(void)
{
    return stray;
}

/* A pass over every series. What is not on the pages takes the journal's next free words. */
struct walk {
    void (*on_unit)(struct walk *walk, const struct gcc_unit *unit);
    void (*on_series)(struct walk *walk, uint64_t *values, const struct journal_series *series);
    struct journal journal; /* to fill in, if it has a header */
    struct journal_header totals;
    uint64_t *counters;
    bool everywhere;
    size_t unit_bytes, largest_unit; /* of a .gcda, roughly */
};

static bool is_on_pages(const struct journal_series *series)
{
    return series->first_word < own_pages.size / 8;
}

static void walk_series(struct walk *walk, unsigned kind, const struct gcc_series *given)
{
    struct journal_series series = {kind, 0, given ? given->count : 0};
    if (series.word_count) {
        uintptr_t offset = (uintptr_t)given->values - (uintptr_t)own_pages.start;
        bool sites = gcov_combining(kind) == BY_VALUE;
        bool outside = sites || offset >= own_pages.size || offset % 8;
        series.word_count = sites ? given->count / GCC_SITE_WORDS * SITE_WORDS : given->count;
        series.first_word = (uint32_t)(outside ? walk->totals.counter_words : offset / 8);
        walk->totals.counter_words += outside ? series.word_count : 0;
        if (walk->on_series)
            walk->on_series(walk, given->values, &series);
    }
    if (walk->journal.header)
        walk->journal.series[walk->totals.series_count] = series;
    walk->totals.series_count++;
    walk->unit_bytes += 32 + 8 * (size_t)(given ? given->count : ABSENT_FUNCTION_WORDS);
}

static void walk_function(struct walk *walk, const struct gcc_unit *unit,
                          const struct gcc_function *function)
{
    bool present = function && function->owner == unit;
    if (walk->journal.header && present) {
        struct journal_function *entry = &walk->journal.functions[walk->totals.function_count];
        entry->present = 1;
        pcc_copy(entry->identity, function->identity, sizeof entry->identity);
    }
    walk->totals.function_count++;
    for (unsigned kind = 0, used = 0, kinds = kinds_of(unit); kind < kinds; kind++)
        if (has_kind(unit, kind))
            walk_series(walk, kind, present ? &function->series[used++] : NULL);
}

static struct walk *new_walk(void)
{
    static struct walk walk;
    pcc_fill(&walk, 0, sizeof walk);
    walk.totals.counter_words = own_pages.size / 8;
    return &walk;
}

static const struct gcc_unit *walking;

static void walk_units(struct walk *walk)
{
    for (walking = units; walking; walking = walking->next, walk->totals.unit_count++) {
        if (walk->on_unit)
            walk->on_unit(walk, walking);
        const struct gcc_functions *functions = functions_of(walking);
        walk->unit_bytes = 64;
        for (unsigned i = 0; i < functions->count; i++)
            walk_function(walk, walking, functions->items[i]);
        if (walk->unit_bytes > walk->largest_unit)
            walk->largest_unit = walk->unit_bytes;
    }
}

static uint32_t add_text(struct walk *walk, const char *text)
{
    uint32_t offset = walk->totals.text_bytes;
    size_t size = pcc_length(text) + 1;
    const struct journal_header *header = walk->journal.header;
    if (header && offset + size <= header->text_bytes) /* a variable in a path may have changed */
        pcc_copy(walk->journal.texts + offset, text, size);
    walk->totals.text_bytes += (uint32_t)size;
    return offset;
}

static struct pcc_text module_path, journal_folder;
static size_t journal_nearness;

/* The journal goes beside the .gcda that was built nearest the module, so that it is in the
 * project's tree even if a library from elsewhere is linked in. */
static void consider_folder(const char *built, const char *path)
{
    size_t nearness = 0;
    for (size_t i = 0;
         built[i] && (built[i] == module_path.bytes[i] ||
                      (pcc_is_separator(built[i]) && pcc_is_separator(module_path.bytes[i])));
         i++)
        nearness += pcc_is_separator(built[i]);
    bool shorter = pcc_base_offset(path) < journal_folder.length;
    if (journal_folder.length &&
        (nearness < journal_nearness || (nearness == journal_nearness && !shorter)))
        return;
    journal_nearness = nearness;
    pcc_text_set(&journal_folder, path);
    pcc_text_cut(&journal_folder, pcc_base_offset(path));
}

static void describe_unit(struct walk *walk, const struct gcc_unit *unit)
{
    static struct journal_unit unwritten;
    const char *path = pcc_paths_resolve(*name_of(unit));
    consider_folder(*name_of(unit), path);
    struct journal_unit *entry =
        walk->journal.header ? &walk->journal.units[walk->totals.unit_count] : &unwritten;
    entry->version = unit->version;
    entry->stamp = unit->stamp_and_checksum[0];
    entry->checksum = gcov_major(unit->version) < 12 ? 0 : unit->stamp_and_checksum[1];
    entry->path = add_text(walk, path);
    entry->built_path = add_text(walk, *name_of(unit));
    entry->first_function = walk->totals.function_count;
    entry->function_count = functions_of(unit)->count;
    entry->first_series = walk->totals.series_count;
    for (unsigned kind = 0; kind < kinds_of(unit); kind++)
        entry->series_per_function += has_kind(unit, kind);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): other passes write there */
static void notice_stray(struct walk *walk, uint64_t *values, const struct journal_series *series)
{
    (void)walk;
    (void)values;
    has_sites |= gcov_combining(series->kind) == BY_VALUE;
    if (!is_on_pages(series) && gcov_combining(series->kind) != BY_VALUE)
        stray = *name_of(walking);
}

static bool records_calls(void)
{
    return PCC_CAN_RECORD_CALLS && has_clang_units;
}

static void describe_calls(struct walk *walk)
{
    enum {
        FEWEST_SLOTS = 256,
        MOST_SLOTS = 8192
    };
    static struct pcc_text build;
    uint32_t slots = FEWEST_SLOTS + 2 * walk->totals.function_count;
    if (slots > MOST_SLOTS)
        slots = MOST_SLOTS;
    walk->totals.flags = slots << JOURNAL_CALL_SLOTS_SHIFT;
    walk->totals.counter_words += 2 * (uint64_t)slots;
    pcc_text_cut(&build, 0);
    for (size_t i = 0; i < BUILD_DIGITS / 2; i++)
        pcc_text_add_number(&build, i < pcc_module.build_id_size ? pcc_module.build_id[i] : 0, 16,
                            2);
    add_text(walk, build.bytes);
}

static const struct walk *describe_into(struct journal_header *header)
{
    if (!module_path.length)
        pcc_module_path(&module_path);
    struct walk *walk = new_walk();
    walk->on_unit = describe_unit;
    walk->on_series = notice_stray;
    if (header)
        pcc_journal_lay_out(&walk->journal, header);
    pcc_text_cut(&journal_folder, 0);
    walk_units(walk);
    walk->totals.folder = add_text(walk, journal_folder.bytes);
    walk->totals.module = add_text(walk, module_path.bytes);
    walk->totals.compiler = add_text(walk, PROFCC_COMPILER);
    if (records_calls())
        describe_calls(walk);
    return walk;
}

struct journal_header *pcc_units_describe(void)
{
    const struct walk *measured = describe_into(NULL);
    const struct journal_header *totals = &measured->totals;
    size_t page = pcc_page_size();
    uint64_t start = pcc_round_up(pcc_journal_description_end(totals) + totals->unit_count, page);
    uint64_t words = pcc_round_up(totals->counter_words, page / 8);
    uint64_t ledger_bytes = pcc_round_up(
        sizeof(struct journal_ledger) + (PCC_MAPS_IN_PLACE ? 2 * measured->largest_unit : 0), page);
    size_t size = (size_t)(start + 8 * words + ledger_bytes);
    struct journal_header *header = words >> 27 ? NULL : pcc_allocate(size);
    if (!header)
        return NULL;
    pcc_copy(header, totals, sizeof *header);
    header->magic = JOURNAL_MAGIC;
    header->version = JOURNAL_VERSION;
    header->counters = start;
    header->counter_words = words;
    header->flags |= pcc_is_separator('\\') ? JOURNAL_WINDOWS_PATHS : 0;
    journal_ledger(header)->bytes = (uint32_t)ledger_bytes;
    const struct walk *walk = describe_into(header);
    if (walk->totals.text_bytes != header->text_bytes) {
        pcc_free(header, size);
        return NULL;
    }
    header->checksum = pcc_journal_checksum(&walk->journal);
    return header;
}

struct journal_header *pcc_units_describe_again(const struct journal_header *earlier)
{
    if (!earlier || pcc_paths_may_change())
        return pcc_units_describe();
    struct journal_header *header = pcc_allocate(journal_bytes(earlier));
    if (!header)
        return NULL;
    pcc_copy(header, earlier, (size_t)pcc_journal_description_end(earlier));
    header->phase = PHASE_UNSTARTED;
    header->sharing = header->baseline = 0;
    journal_ledger(header)->bytes = journal_ledger(earlier)->bytes;
    return header;
}

static void for_each_series(void (*visit)(struct walk *, uint64_t *, const struct journal_series *),
                            uint64_t *counters, bool everywhere)
{
    if (!everywhere && !stray && !has_sites)
        return;
    struct walk *walk = new_walk();
    walk->everywhere = everywhere;
    walk->on_series = visit;
    walk->counters = counters;
    walk_units(walk);
}

static void bind_series(struct walk *walk, uint64_t *values, const struct journal_series *series)
{
    if (gcov_combining(series->kind) != BY_VALUE)
        return;
    for (size_t site = 0; site < series->word_count / SITE_WORDS; site++)
        values[GCC_SITE_WORDS * site + 2] =
            walk->counters ? (uintptr_t)(walk->counters + series->first_word + SITE_WORDS * site)
                           : 0;
}

void pcc_units_bind(uint64_t *counters)
{
    bound = counters;
    for_each_series(bind_series, counters, false);
}

static uint64_t *home_of(uint64_t *values, const struct journal_series *series)
{
    if (gcov_combining(series->kind) != BY_VALUE)
        return values;
    return bound ? bound + series->first_word : NULL;
}

static void gather_series(struct walk *walk, uint64_t *values, const struct journal_series *series)
{
    const volatile uint64_t *from = home_of(values, series);
    uint64_t *to = walk->counters + series->first_word;
    if (!from || from == to || (is_on_pages(series) && !walk->everywhere))
        return;
    for (size_t word = 0; word < series->word_count; word++)
        if (to[word] != from[word]) /* so that an idle program dirties no page */
            to[word] = from[word];
}

void pcc_units_gather(uint64_t *counters, bool with_pages)
{
    for_each_series(gather_series, counters, with_pages);
}

static void scatter_series(struct walk *walk, uint64_t *values, const struct journal_series *series)
{
    uint64_t *home = home_of(values, series);
    const uint64_t *from = walk->counters + series->first_word;
    if (home && home != from && (!is_on_pages(series) || walk->everywhere))
        pcc_copy(home, from, 8 * (size_t)series->word_count);
}

void pcc_units_scatter(uint64_t *counters, bool with_pages)
{
    for_each_series(scatter_series, counters, with_pages);
}

static void clear_series(struct walk *walk, uint64_t *values, const struct journal_series *series)
{
    uint64_t *home = home_of(values, series);
    if (home && (walk->everywhere || (home == values && !is_on_pages(series))))
        pcc_fill(home, 0, 8 * (size_t)series->word_count);
}

void pcc_units_clear(bool all)
{
    for_each_series(clear_series, NULL, all);
}
