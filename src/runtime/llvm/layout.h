/* Where each part of this module's segments lies. */
#ifndef RUNTIME_LLVM_LAYOUT_H
#define RUNTIME_LLVM_LAYOUT_H

#include "runtime/llvm/sections.h"

/* Offsets and sizes are in bytes, from the segment's start. */
struct pcc_image {
    uint64_t version, signature;
    size_t record_count;
    size_t records, note, counters, bitmap, names, vtables, vtable_names, values;
    size_t size;
    bool isolated; /* the counters and bitmaps have pages of their own in memory */
};

/* Set by pcc_image_measure. */
extern struct pcc_image pcc_image;

static inline struct profile_note *image_note(char *segment)
{
    return (void *)(segment + pcc_image.note);
}

#endif
