/* A profile file as a row of segments, and how it grows while staying valid at every instant. */
#ifndef RUNTIME_LLVM_SEGMENTS_H
#define RUNTIME_LLVM_SEGMENTS_H

#include "os/os.h"

enum segment_kind {
    SEGMENT_OWN,     /* of this very module */
    SEGMENT_OTHER,   /* of another module, which can share a file with this one */
    SEGMENT_FOREIGN, /* a profile that cannot: another format or kind, or not profcc's */
    SEGMENT_DAMAGED,
    SEGMENT_END, /* where the next one would go */
};

struct segment {
    enum segment_kind kind;
    uint64_t offset, size;
    uint64_t note; /* its offset in the file */
    unsigned lock;
    uint64_t writer; /* as in its note; 0 if unknown */
};

void pcc_segment_first(const struct pcc_file *file, struct segment *segment);

/* Only after a segment that is OWN or OTHER. */
void pcc_segment_next(const struct pcc_file *file, struct segment *segment);

/* Creates a file that holds one new segment, with `writer` in its note. */
int pcc_segment_create(const char *path, uint64_t writer);

/* Adds a new segment at `end`. The caller holds LOCK_STRUCTURE. */
int pcc_segment_append(struct pcc_file *file, const struct segment *end);

#endif
