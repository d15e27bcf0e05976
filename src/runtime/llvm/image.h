/* A segment: one raw profile for this module, laid out so that it can be mapped and counted in. */
#ifndef RUNTIME_LLVM_IMAGE_H
#define RUNTIME_LLVM_IMAGE_H

#include "runtime/llvm/layout.h"

enum {
    HEADER_MAX_BYTES = FIELD_COUNT * 8,
    PLACEHOLDER_BYTES = 512
};

#define OWN_MAGIC (sizeof(void *) == 8 ? PROFRAW_MAGIC_64 : PROFRAW_MAGIC_32)

static inline uint64_t header_field(const void *header, enum profraw_field field)
{
    return ((const uint64_t *)header)[profraw_word(PROFCC_RAW_FORMAT, field)];
}

/* False if the module's objects are not all of the expected format. */
bool pcc_image_measure(void);

/* Turns zeroed memory into a segment with no counts. */
void pcc_image_write(char *segment);

/* Writes just the counters and values, into zeroed memory. */
void pcc_image_write_counts(char *segment);

/* A segment with no counts, in memory from pcc_allocate; or NULL. */
char *pcc_image_blank(void);

/* Checks the header and, if `thorough`, up to 2048 records and 32 KiB of names. */
bool pcc_image_is_intact(const char *segment, bool thorough);

/* Writes PLACEHOLDER_BYTES that readers take for a whole, empty profile of `extent` bytes. */
void pcc_image_write_placeholder(char *to, size_t extent);
bool pcc_image_is_placeholder(const char *start);

#endif
