#include "runtime/llvm/counts.h"

#include "os/os.h"
#include "runtime/llvm/values.h"

/* The index of the first word from `at` on that is not 0, or `end`. Most are 0. */
static size_t skip_zeros(const uint64_t *words, size_t at, size_t end)
{
    enum {
        STRIDE = 32
    };
    for (; at + STRIDE <= end && !words[at]; at += STRIDE) {
        uint64_t any = 0;
        for (size_t i = 0; i < STRIDE; i++)
            any |= words[at + i];
        if (any)
            break;
    }
    while (at < end && !words[at])
        at++;
    return at;
}

bool pcc_counts_are_any(const char *segment)
{
    const char *counters = segment + pcc_image.counters;
    size_t words = pcc_sections.counters.size / 8;
    for (size_t i = 0; has_byte_counters() && i < pcc_sections.counters.size; i++)
        if (!counters[i])
            return true;
    return !has_byte_counters() && skip_zeros((const void *)counters, 0, words) < words;
}

static void drain_words(uint64_t *to, uint64_t *from, size_t count)
{
    for (size_t i = 0; (i = skip_zeros(from, i, count)) < count; i++) {
        if (to)
            to[i] += from[i];
        from[i] = 0;
    }
}

static void copy_to_zeros(void *to, const void *from, size_t start, size_t end)
{
    for (size_t i = start / 8; (i = skip_zeros(from, i, end / 8)) < end / 8; i++)
        ((uint64_t *)to)[i] = ((const uint64_t *)from)[i];
}

char *pcc_counts_copy(const char *segment)
{
    char *copy = pcc_allocate(pcc_image.size);
    if (copy) {
        copy_to_zeros(copy, segment, pcc_image.calls, pcc_image.names);
        copy_to_zeros(copy, segment, pcc_image.values, pcc_image.values_end);
    }
    return copy;
}

/* Reading leaves pages shared and clean, so write only where there is something to move. */
void pcc_counts_drain_sections(char *segment)
{
    const struct range *counters = &pcc_sections.counters;
    const struct range *bitmap = &pcc_sections.bitmap;
    if (!has_byte_counters())
        drain_words(segment ? (void *)(segment + pcc_image.counters) : NULL,
                    (void *)counters->start, counters->size / 8);
    /* Marks can be merged any number of times, so these need no clearing. */
    for (size_t i = 0; segment && has_byte_counters() && i < counters->size; i++)
        if (!counters->start[i] && segment[pcc_image.counters + i])
            segment[pcc_image.counters + i] = 0;
    for (size_t i = 0; segment && i < bitmap->size; i++)
        if (bitmap->start[i])
            ((unsigned char *)segment)[pcc_image.bitmap + i] |= (unsigned char)bitmap->start[i];
}

static void add_counters(char *to, const char *from, const char *base, size_t start, size_t size)
{
    for (size_t at = start; at < start + size; at += counter_bytes(1)) {
        if (!has_byte_counters())
            *(uint64_t *)(void *)(to + at) += *(const uint64_t *)(const void *)(from + at) -
                                              *(const uint64_t *)(const void *)(base + at);
        else if (from[at] != base[at])
            to[at] = 0;
    }
}

/* In a temporal profile, each function's counters start with the time of its first call. */
static void add_timed_counters(char *to, const char *from, const char *base)
{
    for (struct record *record = NULL; (record = next_record(record));) {
        size_t at =
            pcc_image.counters + record_offset(record, record->counters, &pcc_sections.counters);
        uint64_t *time = (void *)(to + at);
        if (!pcc_same(from + at, base + at, 8) && (*time == 0 || *time == UINT64_MAX))
            *time = image_note(to)->timestamps + *(const uint64_t *)(const void *)(from + at);
        add_counters(to, from, base, at + 8, counter_bytes(record->counter_count) - 8);
    }
    image_note(to)->timestamps += image_note((char *)from)->timestamps;
}

/* A key keeps its slot, so `base` has it there or not at all. */
static void add_calls(const char *to, const char *from, const char *base)
{
#if PCC_CAN_RECORD_CALLS
    for (size_t i = 0; i < pcc_image.call_slots; i++) {
        const struct call_slot *slot = &image_calls(from)[i];
        if (slot->count != image_calls(base)[i].count)
            call_table_add(image_calls(to), pcc_image.call_slots, slot->key,
                           slot->count - image_calls(base)[i].count);
    }
#else
    (void)to, (void)from, (void)base;
#endif
}

void pcc_counts_add(char *to, const char *from, const char *base)
{
    add_calls(to, from, base);
    if (pcc_image.version & PROFRAW_TEMPORAL)
        add_timed_counters(to, from, base);
    else
        add_counters(to, from, base, pcc_image.counters, pcc_sections.counters.size);
    for (size_t at = pcc_image.bitmap; at < pcc_image.names; at++)
        to[at] = (char)(to[at] | (from[at] & ~base[at]));
    pcc_values_add(to, from, base);
}

/* Whole words, so that a kill cannot leave half a count, and only those that differ, so that clean
 * pages stay clean. */
void pcc_counts_assign(char *to, const char *from)
{
    volatile uint64_t *words = (void *)to;
    const uint64_t *wanted = (const void *)from;
    for (size_t i = pcc_image.calls / 8; i < pcc_image.names / 8; i++)
        if (words[i] != wanted[i])
            words[i] = wanted[i];
    for (size_t i = pcc_image.values / 8; i < pcc_image.values_end / 8; i++)
        if (words[i] != wanted[i])
            words[i] = wanted[i];
}

void pcc_counts_move(char *to, char *from, const char *base)
{
    volatile uint64_t *receiver = (void *)to;
    volatile uint64_t *giver = (void *)from;
    const uint64_t *earlier = (const void *)base;
    bool plain = !(pcc_image.version & (PROFRAW_BYTE_COUNTERS | PROFRAW_TEMPORAL));
    for (size_t i = pcc_image.counters / 8; plain && i < pcc_image.bitmap / 8; i++) {
        uint64_t count = giver[i];
        if (count == earlier[i])
            continue;
        giver[i] = count; /* takes any page fault now */
        receiver[i] += count - earlier[i];
        giver[i] = earlier[i];
    }
    pcc_counts_add(to, from, base);
    pcc_counts_assign(from, base);
}
