/* Where each part of this module's segments lies. */
#ifndef RUNTIME_LLVM_LAYOUT_H
#define RUNTIME_LLVM_LAYOUT_H

#include "runtime/llvm/sections.h"
#include "runtime/process/left_calls.h"

/* Offsets and sizes are in bytes, from the segment's start. */
struct pcc_image {
    uint64_t version, signature;
    size_t record_count;
    size_t records, note, calls, counters, bitmap, names, vtables, vtable_names, values, values_end;
    size_t call_slots;
    size_t size;
    bool isolated; /* the counters and bitmaps have pages of their own in memory */
};

/* Set by pcc_image_measure. */
extern struct pcc_image pcc_image;

static inline bool has_byte_counters(void)
{
    return (pcc_image.version & PROFRAW_BYTE_COUNTERS) != 0;
}

static inline size_t counter_bytes(uint64_t count)
{
    return (size_t)(has_byte_counters() ? count : 8 * count);
}

static inline size_t padded(size_t size)
{
    return (size_t)pcc_round_up(size, 8);
}

/* What code must add to an address in the sections, to count in a segment; 0 for NULL. */
static inline intptr_t counter_bias_for(const char *segment)
{
    return segment ? (intptr_t)((uintptr_t)segment + pcc_image.counters -
                                (uintptr_t)pcc_sections.counters.start)
                   : 0;
}

static inline intptr_t bitmap_bias_for(const char *segment)
{
    return segment ? (intptr_t)((uintptr_t)segment + pcc_image.bitmap -
                                (uintptr_t)pcc_sections.bitmap.start)
                   : 0;
}

/* The segment that the calling thread counts in, where that may not be the process's. */
static inline char *thread_segment_or(char *process_segment)
{
    const struct thread_bias *bias = pcc_sections_thread_bias();
    return bias && bias->counters ? (char *)((uintptr_t)pcc_sections.counters.start +
                                             (uintptr_t)bias->counters - pcc_image.counters)
                                  : process_segment;
}

static inline struct call_slot *image_calls(const char *segment)
{
    return (void *)(uintptr_t)(segment + pcc_image.calls);
}

static inline struct profile_note *image_note(char *segment)
{
    return (void *)(segment + pcc_image.note);
}

#endif
