/* LLVM's container of nested blocks and records. It trusts nothing.
 * Results live in the arena. */
#ifndef BINARY_BITSTREAM_H
#define BINARY_BITSTREAM_H

#include "base/text.h"

struct abbreviations {
    struct abbreviation *items;
    size_t count;
};

struct bitstream {
    struct bytes bytes;
    uint64_t at; /* in bits */
    unsigned id_bits;
    bool overrun;
    struct abbreviations abbreviations;
};

struct bit_record {
    bool is_block;
    uint64_t code; /* or the block's id */
    uint64_t *fields;
    size_t count;
    struct bytes block;
    unsigned id_bits;
};

/* Takes what follows the magic number. */
struct bitstream bitstream_open(struct bytes bytes);

/* `shared` is the block of information that has abbreviations for the others, or NULL. */
struct bitstream bitstream_enter(const struct bit_record *block, const struct bit_record *shared);

/* False at the end of the block, and at damage. */
bool bitstream_next(struct bitstream *stream, struct bit_record *record);

#endif
