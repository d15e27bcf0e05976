/* The calls of LLVM's API that put a profile in the program's own buffer. Programs size those by
 * what LLVM's runtime needs, so unless continuous mode was asked for, a buffer has a packed form
 * of the segment: without the note, and without the padding that mapping it takes. */
#include "runtime/llvm/api.h"

#include "runtime/llvm/counts.h"
#include "runtime/llvm/image.h"
#include "runtime/llvm/profile.h"
#include "runtime/llvm/run.h"

enum {
    PACKED_PARTS = 4
};

struct packing {
    size_t counter_bytes, bitmap_bytes; /* up to the end of the last function's */
    size_t offsets[PACKED_PARTS], sizes[PACKED_PARTS];
    size_t size;
};

static size_t larger(size_t one, size_t other)
{
    return one > other ? one : other;
}

/* A module with no functions still has a profile to give. */
static bool has_layout(void)
{
    return pcc_profile.usable || (!pcc_sections.counters.size && pcc_image_measure());
}

static void measure(struct packing *packing)
{
    packing->counter_bytes = packing->bitmap_bytes = 0;
    for (struct record *record = NULL; (record = next_record(record));) {
        packing->counter_bytes =
            larger(packing->counter_bytes,
                   record_offset(record, record->counters, &pcc_sections.counters) +
                       counter_bytes(record->counter_count));
#if PROFCC_RAW_FORMAT >= 9
        if (record->bitmap_bytes)
            packing->bitmap_bytes = larger(
                packing->bitmap_bytes,
                record_offset(record, record->bitmap, &pcc_sections.bitmap) + record->bitmap_bytes);
#endif
    }
    packing->offsets[0] = 0;
    packing->sizes[0] = pcc_image.note;
    packing->offsets[1] = pcc_image.counters;
    packing->sizes[1] = padded(packing->counter_bytes);
    packing->offsets[2] = pcc_image.bitmap;
    packing->sizes[2] = padded(packing->bitmap_bytes);
    packing->offsets[3] = pcc_image.names;
    packing->sizes[3] = pcc_image.values_end - pcc_image.names;
    packing->size = 0;
    for (int part = 0; part < PACKED_PARTS; part++)
        packing->size += packing->sizes[part];
}

static void set_field(char *header, enum profraw_field field, uint64_t value)
{
    if (profraw_has_field(PROFCC_RAW_FORMAT, field))
        pcc_copy(header + 8 * profraw_word(PROFCC_RAW_FORMAT, field), &value, sizeof value);
}

static void pack_header(char *segment, const struct packing *packing)
{
    set_field(segment, FIELD_PADDING_BEFORE_COUNTERS, 0);
    set_field(segment, FIELD_COUNTERS, packing->counter_bytes / counter_bytes(1));
    set_field(segment, FIELD_PADDING_AFTER_COUNTERS,
              padded(packing->counter_bytes) - packing->counter_bytes);
    set_field(segment, FIELD_BITMAP_BYTES, packing->bitmap_bytes);
    set_field(segment, FIELD_PADDING_AFTER_BITMAP,
              padded(packing->bitmap_bytes) - packing->bitmap_bytes);
}

static bool packs(void)
{
    return pcc_run_is_like_upstream() || !pcc_profile.usable;
}

uint64_t __llvm_profile_get_size_for_buffer(void)
{
    struct packing packing;
    if (!has_layout())
        return 0;
    measure(&packing);
    return packs() ? packing.size : pcc_image.size;
}

int __llvm_profile_write_buffer(char *buffer)
{
    struct pcc_turn turn;
    struct packing packing;
    pcc_run_begin_call(&turn);
    char *segment = has_layout() ? pcc_image_blank() : NULL;
    if (segment)
        pcc_run_add_to(segment);
    if (segment && packs()) {
        measure(&packing);
        pack_header(segment, &packing);
        for (int part = 0; part < PACKED_PARTS; buffer += packing.sizes[part++])
            pcc_copy(buffer, segment + packing.offsets[part], packing.sizes[part]);
    } else if (segment) {
        pcc_copy(buffer, segment, pcc_image.size);
    }
    pcc_free(segment, pcc_image.size);
    pcc_end_turn(&turn);
    return segment ? 0 : -1;
}

/* A segment from pcc_allocate with the counts of a buffer in either form; NULL if it is neither. */
static char *unpack(const char *buffer, uint64_t size)
{
    struct packing packing;
    char *segment = has_layout() ? pcc_image_blank() : NULL;
    if (!segment)
        return NULL;
    if (size >= pcc_image.size && pcc_image_is_intact(buffer, true)) {
        pcc_copy(segment, buffer, pcc_image.size);
        return segment;
    }
    measure(&packing);
    pack_header(segment, &packing);
    if (size < packing.size || !pcc_same(segment, buffer, packing.sizes[0])) {
        pcc_free(segment, pcc_image.size);
        return NULL;
    }
    for (int part = 0; part < PACKED_PARTS; buffer += packing.sizes[part++])
        pcc_copy(segment + packing.offsets[part], buffer, packing.sizes[part]);
    return segment;
}

static int take_buffer(const char *buffer, uint64_t size, bool merging)
{
    struct pcc_turn turn;
    pcc_run_begin_call(&turn);
    char *segment = unpack(buffer, size);
    char *blank = segment && merging && pcc_profile.view ? pcc_image_blank() : NULL;
    if (blank)
        pcc_counts_add(thread_segment_or(pcc_profile.view), segment, blank);
    pcc_free(blank, pcc_image.size);
    pcc_free(segment, pcc_image.size);
    pcc_end_turn(&turn);
    return !segment || (merging && pcc_profile.usable && !blank);
}

int __llvm_profile_check_compatibility(const char *profile, uint64_t size)
{
    return take_buffer(profile, size, false);
}

int __llvm_profile_merge_from_buffer(const char *profile, uint64_t size)
{
    return take_buffer(profile, size, true);
}
