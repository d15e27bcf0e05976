#include "format/journal.h"

#include "format/gcda_calls.h"
#include "format/hash.h"

uint64_t pcc_journal_description_end(const struct journal_header *header)
{
    return sizeof *header + (uint64_t)header->unit_count * sizeof(struct journal_unit) +
           (uint64_t)header->function_count * sizeof(struct journal_function) +
           (uint64_t)header->series_count * sizeof(struct journal_series) + header->text_bytes;
}

void pcc_journal_lay_out(struct journal *journal, void *file)
{
    struct journal_header *header = file;
    journal->header = header;
    journal->units = (void *)(header + 1);
    journal->functions = (void *)(journal->units + header->unit_count);
    journal->series = (void *)(journal->functions + header->function_count);
    journal->texts = (void *)(journal->series + header->series_count);
    journal->states = (void *)(journal->texts + header->text_bytes);
    journal->live = (void *)((char *)file + header->counters);
    journal->ledger = header->version > 1 ? journal_ledger(header) : NULL;
    journal->folded = journal->staged = journal->inherited = journal->sets = NULL;
    journal->set_count = 0;
}

size_t pcc_journal_sets_within(const struct journal_header *header, uint64_t size)
{
    if (header->version < 3 || !header->counter_words || size < journal_set_offset(header, 0))
        return 0;
    return (size_t)(size - journal_set_offset(header, 0)) / (8 * (size_t)header->counter_words);
}

void pcc_journal_lay_out_baseline(struct journal *journal, void *baseline)
{
    journal->folded = baseline;
    journal->staged = journal->folded + journal->header->counter_words;
    journal->inherited = journal->ledger ? journal->staged + journal->header->counter_words : NULL;
}

uint64_t pcc_journal_checksum(const struct journal *journal)
{
    const unsigned char *start =
        (unsigned char *)journal->header + offsetof(struct journal_header, counters);
    return hash_bytes(0, start, (size_t)(journal->states - start));
}

static bool units_fit(const struct journal *journal)
{
    const struct journal_header *header = journal->header;
    uint64_t functions = 0;
    uint64_t series = 0;
    for (uint32_t i = 0; i < header->unit_count; i++) {
        const struct journal_unit *unit = &journal->units[i];
        if (!gcov_is_known(unit->version) || unit->path >= header->text_bytes ||
            unit->built_path >= header->text_bytes || unit->first_function != functions ||
            unit->first_series != series || unit->series_per_function > GCOV_KINDS ||
            journal->states[i] >= (journal->ledger ? 2 * UNIT_WRITING : UNIT_WRITING))
            return false;
        functions += unit->function_count;
        series += (uint64_t)unit->function_count * unit->series_per_function;
    }
    return functions == header->function_count && series == header->series_count;
}

static bool series_fit(const struct journal *journal)
{
    uint64_t words = 0;
    for (uint32_t i = 0; i < journal->header->series_count; i++) {
        const struct journal_series *series = &journal->series[i];
        words += series->word_count;
        if (series->kind >= GCOV_KINDS ||
            (uint64_t)series->first_word + series->word_count > journal->header->counter_words ||
            (gcov_combining(series->kind) == BY_VALUE && series->word_count % SITE_WORDS))
            return false;
    }
    size_t slots = journal_call_slots(journal->header);
    return words + 2 * slots <= journal->header->counter_words && slots <= MOST_GCDA_CALLS &&
           (!slots || journal->header->text_bytes > BUILD_DIGITS);
}

const char *pcc_journal_read(struct journal *journal, void *file, uint64_t size)
{
    static const char damaged[] = "the journal is damaged";
    const struct journal_header *header = file;
    if (size >= 8 && header->magic == __builtin_bswap64(JOURNAL_MAGIC))
        return "the journal is from a machine of the other byte order";
    if (size < sizeof *header || header->magic != JOURNAL_MAGIC)
        return "this is not a journal of profcc's";
    if (!header->version || header->version > JOURNAL_VERSION)
        return "the journal is from a later version of profcc";
    uint64_t words = header->counter_words;
    if (header->counters > size || header->counters % 8 || words > size / 8 ||
        words * 8 > size - header->counters ||
        pcc_journal_description_end(header) + header->unit_count > header->counters ||
        header->phase > PHASE_EXITED)
        return damaged;
    pcc_journal_lay_out(journal, file);
    uint64_t rest = size - header->counters - 8 * words;
    const struct journal_ledger *ledger = journal->ledger;
    if (ledger &&
        (rest < sizeof *ledger || ledger->bytes < sizeof *ledger || ledger->bytes > rest ||
         ledger->bytes % 8 || ledger->redo_size > journal_redo_room(ledger)))
        return damaged;
    uint32_t ledger_bytes = ledger ? ledger->bytes : 0;
    bool has_baseline = header->baseline;
    if (has_baseline && words * (ledger ? 24 : 16) > rest - ledger_bytes)
        return damaged;
    if (header->checksum != pcc_journal_checksum(journal) || header->folder >= header->text_bytes ||
        header->module >= header->text_bytes || header->compiler >= header->text_bytes ||
        journal->texts[header->text_bytes - 1] || !units_fit(journal) || !series_fit(journal))
        return damaged;
    if (has_baseline)
        pcc_journal_lay_out_baseline(journal, journal->live + words + ledger_bytes / 8);
    journal->set_count = pcc_journal_sets_within(header, size);
    if (journal->set_count)
        journal->sets = journal->live + 4 * words + ledger_bytes / 8;
    return NULL;
}

uint32_t pcc_journal_peak(const struct journal *journal)
{
    int64_t peak = 0;
    for (uint32_t i = 0; i < journal->header->series_count; i++) {
        const struct journal_series *series = &journal->series[i];
        for (uint32_t word = 0; word < series->word_count && series->kind == KIND_ARCS; word++) {
            int64_t count = (int64_t)journal_count(journal, (size_t)series->first_word + word);
            if (peak < count)
                peak = count;
        }
    }
    return (uint32_t)peak;
}

uint32_t pcc_journal_runs(const struct journal *journal, uint32_t index)
{
    return journal->states[index] & UNIT_COUNTED
               ? 0
               : 1 + (journal->ledger ? journal->ledger->earlier_runs : 0);
}

uint32_t pcc_journal_abrupt_runs(const struct journal *journal, uint32_t index, bool has_ended)
{
    uint32_t earlier = journal->ledger && !(journal->states[index] & UNIT_COUNTED)
                           ? journal->ledger->earlier_abrupt
                           : 0;
    return earlier + (has_ended && journal->header->phase != PHASE_EXITED);
}

/* The next slot after `slot` that is the unit's, or 0. */
static size_t next_call(const struct journal *journal, const struct journal_unit *unit,
                        const uint64_t *counters, size_t slot)
{
    size_t count = journal_call_slots(journal->header);
    if (!count || !(journal_calls(journal, journal->live)->key & CALLS_IN_USE))
        return 0;
    const struct call_slot *slots = journal_calls(journal, counters);
    while (++slot < count)
        if ((slots[slot].key >> CALL_OWNER_SHIFT) - 1 - unit->first_function < unit->function_count)
            return slot;
    return 0;
}

static int64_t unfolded_calls(const struct journal *journal, const uint64_t *counters, size_t slot)
{
    int64_t folded = journal->folded ? journal_calls(journal, journal->folded)[slot].count : 0;
    return (int64_t)((uint64_t)journal_calls(journal, counters)[slot].count - (uint64_t)folded);
}

bool pcc_journal_is_settled(const struct journal *journal, uint32_t index)
{
    const struct journal_unit *unit = &journal->units[index];
    const struct journal_series *series = journal->series + unit->first_series;
    if (journal->states[index] != UNIT_COUNTED || !journal->folded ||
        journal->header->phase != PHASE_EXITED)
        return false;
    for (uint32_t left = unit->function_count * unit->series_per_function; left; left--, series++)
        for (size_t word = series->first_word;
             word < (size_t)series->first_word + series->word_count; word++)
            if (journal_count(journal, word) != journal->folded[word])
                return false;
    for (size_t slot = 0; (slot = next_call(journal, unit, journal->live, slot));)
        if (unfolded_calls(journal, journal->live, slot))
            return false;
    return true;
}

/* Threads that race can set a counter back. */
static uint64_t growth(uint64_t now, uint64_t before)
{
    return now > before ? now - before : 0;
}

static void write_site(struct gcda_writer *writer, const struct site *now,
                       const struct site *before)
{
    struct site site;
    site.total = (int64_t)growth((uint64_t)now->total, before ? (uint64_t)before->total : 0);
    site.used = 0;
    for (int64_t i = 0; i < now->used && i < SITE_VALUES; i++) {
        bool known = before && before->slots[i].value == now->slots[i].value;
        uint64_t count =
            growth((uint64_t)now->slots[i].count, known ? (uint64_t)before->slots[i].count : 0);
        if (count)
            site_add(&site, now->slots[i].value, count);
    }
    pcc_gcda_add_site(writer, &site);
}

static void write_series(struct gcda_writer *writer, const struct journal *journal,
                         const struct journal_series *series, const uint64_t *counters)
{
    const uint64_t *now = counters ? counters : journal->live;
    const uint64_t *before = journal->folded;
    enum combining way = gcov_combining(series->kind);
    pcc_gcda_open_record(writer, gcov_counters_tag(series->kind));
    for (size_t word = series->first_word; word < (size_t)series->first_word + series->word_count;
         word += way == BY_VALUE ? SITE_WORDS : 1) {
        uint64_t count = counters ? counters[word] : journal_count(journal, word);
        if (way == BY_VALUE)
            write_site(writer, (const void *)(now + word),
                       before ? (const void *)(before + word) : NULL);
        else
            pcc_gcda_add_counter(writer,
                                 before && way == BY_SUM ? growth(count, before[word]) : count);
    }
    pcc_gcda_close_record(writer, way != BY_VALUE);
}

/* Calls that found no slot may be any unit's. Each fold adds them anew, which errs on the safe
 * side. */
static void write_calls(struct gcda_writer *writer, const struct journal *journal, uint32_t index,
                        const uint64_t *counters)
{
    const struct journal_unit *unit = &journal->units[index];
    const struct call_slot *head = journal_calls(journal, journal->live);
    size_t slot = next_call(journal, unit, counters, 0);
    struct gcda_calls calls;
    calls.has_gaps = !index && head->key & CALLS_HAVE_GAPS;
    calls.build = journal->texts + journal->header->text_bytes - BUILD_DIGITS - 1;
    calls.module = journal->texts + journal->header->module;
    if (!slot && !head->count && !calls.has_gaps)
        return;
    pcc_gcda_open_calls(writer, &calls);
    if (head->count)
        pcc_gcda_add_call(writer, (struct gcda_call){ANY_FUNCTION, 0, head->count});
    for (; slot; slot = next_call(journal, unit, counters, slot)) {
        uint64_t key = journal_calls(journal, counters)[slot].key;
        size_t function = (size_t)(key >> CALL_OWNER_SHIFT) - 1;
        if (function < journal->header->function_count)
            pcc_gcda_add_call(writer, (struct gcda_call){journal->functions[function].identity[0],
                                                         call_without_owner(key),
                                                         unfolded_calls(journal, counters, slot)});
    }
    pcc_gcda_close_record(writer, false);
}

void pcc_journal_write_unit(struct gcda_writer *writer, const struct journal *journal,
                            uint32_t index, const uint64_t *counters, uint32_t peak)
{
    const struct journal_unit *unit = &journal->units[index];
    const struct journal_series *series = journal->series + unit->first_series;
    uint32_t runs = pcc_journal_runs(journal, index);
    struct gcov_header header = {unit->version, unit->stamp, unit->checksum, runs, runs ? peak : 0};
    pcc_gcda_begin(writer, &header);
    for (uint32_t i = 0; i < unit->function_count; i++, series += unit->series_per_function) {
        const struct journal_function *function = &journal->functions[unit->first_function + i];
        pcc_gcda_open_record(writer, TAG_FUNCTION);
        for (int word = 0; word < 3 && function->present; word++)
            pcc_gcda_add_word(writer, function->identity[word]);
        pcc_gcda_close_record(writer, false);
        for (uint32_t kind = 0; kind < unit->series_per_function && function->present; kind++)
            write_series(writer, journal, series + kind, counters);
    }
    if (journal_call_slots(journal->header) && gcov_is_clang(unit->version))
        write_calls(writer, journal, index, counters ? counters : journal->live);
    pcc_gcda_end(writer);
}

void pcc_journal_copy_unit(const struct journal *journal, uint32_t index, uint64_t *to,
                           const uint64_t *from)
{
    const struct journal_unit *unit = &journal->units[index];
    const struct journal_series *series = journal->series + unit->first_series;
    for (uint32_t left = unit->function_count * unit->series_per_function; left; left--, series++)
        for (size_t word = series->first_word;
             word < (size_t)series->first_word + series->word_count; word++)
            to[word] = from ? from[word] : journal_count(journal, word);
    if (!from)
        from = journal->live;
    for (size_t slot = 0; (slot = next_call(journal, unit, from, slot));) {
        journal_calls(journal, to)[slot].key = journal_calls(journal, from)[slot].key;
        journal_calls(journal, to)[slot].count = journal_calls(journal, from)[slot].count;
    }
}
