/* clang's flow graphs have no arc for a call that is left, so its units need them recorded. Each
 * call has to go to the .gcda of its own unit, which is known by the counters that its code raises.
 */
#include "runtime/gcov/lifecycle.h"

#if PCC_CAN_RECORD_CALLS

extern __attribute__((visibility("hidden"))) char pcc_gcov_pages[], pcc_gcov_pages_end[];

static const struct journal *owning_journal;

/* The word that an instruction relative to its own address refers to, if `code` is the byte before
 * its displacement. An immediate operand may follow that. */
static size_t word_used_at(const unsigned char *code)
{
    int32_t displacement;
    __builtin_memcpy(&displacement, code + 1, sizeof displacement);
    uintptr_t offset =
        (uintptr_t)code + 5 + (uintptr_t)(intptr_t)displacement + 4 - (uintptr_t)pcc_gcov_pages;
    bool is_counter =
        (*code & 0xc7) == 5 && offset < (uintptr_t)pcc_gcov_pages_end - (uintptr_t)pcc_gcov_pages;
    return is_counter ? offset / 8 : SIZE_MAX;
}

static uint64_t owner_of_word(size_t word)
{
    for (const struct journal_unit *unit = owning_journal->units;
         unit < owning_journal->units + owning_journal->header->unit_count; unit++) {
        for (uint32_t i = 0; i < unit->function_count && gcov_is_clang(unit->version); i++) {
            const struct journal_series *arcs = &owning_journal->series[unit->first_series + i];
            if (word >= arcs->first_word && word - arcs->first_word < arcs->word_count)
                return unit->first_function + i + 1;
        }
    }
    return 0;
}

/* The last counter before the call, or else the first after it. */
static uint64_t find_owner(const unsigned char *function, size_t size, size_t call)
{
    size_t word = SIZE_MAX;
    for (size_t at = 0; at + 5 <= size && (at < call || word == SIZE_MAX); at++)
        if (word_used_at(function + at) != SIZE_MAX)
            word = word_used_at(function + at);
    uint64_t owner = word == SIZE_MAX ? 0 : owner_of_word(word);
    if (owner)
        __atomic_fetch_or(&pcc_call_table.slots->key, CALLS_IN_USE, __ATOMIC_RELAXED);
    return owner;
}

static void mark_gap(void)
{
    __atomic_fetch_or(&journal_calls(owning_journal, owning_journal->live)->key, CALLS_HAVE_GAPS,
                      __ATOMIC_RELAXED);
}

/* Source-based coverage in the same module has started first, and keeps the table. */
void pcc_gcov_bind_calls(const struct journal *journal)
{
    bool is_taken = pcc_call_table.slots && !pcc_call_table.find_owner;
    if (!is_taken)
        pcc_call_table.slots = NULL;
    if (!journal || !journal_call_slots(journal->header))
        return;
    owning_journal = journal;
    if (is_taken || pcc_process_has_call_gaps())
        mark_gap();
    if (is_taken)
        return;
    pcc_call_table.slot_count = journal_call_slots(journal->header);
    pcc_call_table.find_owner = find_owner;
    pcc_call_table.mark_gap = mark_gap;
    pcc_call_table.slots = journal_calls(journal, journal->live);
}

void pcc_gcov_record_fork(void)
{
    if (pcc_call_table.find_owner)
        pcc_process_record_fork(&pcc_call_table);
}

#else

void pcc_gcov_bind_calls(const struct journal *journal)
{
    (void)journal;
}

void pcc_gcov_record_fork(void)
{
}

#endif
