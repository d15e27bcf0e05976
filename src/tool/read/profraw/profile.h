/* Reads LLVM raw profiles of any known format, byte order and pointer width. It trusts nothing. */
#ifndef TOOL_READ_PROFRAW_PROFILE_H
#define TOOL_READ_PROFRAW_PROFILE_H

#include "base/text.h"
#include "format/calls.h"
#include "format/profraw.h"

/* One module's profile within a file. Its bytes point into the file's. */
struct segment {
    struct bytes content, build_id, records, counters, bitmap, names;
    struct bytes values; /* to the segment's end; empty unless profcc wrote it and it has sites */
    uint64_t version, counters_delta, bitmap_delta;
    int format;
    bool big_endian;
    size_t pointer_bytes;
    struct profraw_record_layout record;

    /* From profcc's note. Without one, the texts are NULL, and the signature is of the layout. */
    const char *module, *compiler;
    uint64_t signature, creator, runs_started, runs_finished, flags;
    uint32_t writer_id;
    struct bytes calls; /* the table of format/calls.h, if it has one */
    uint64_t corrected_runs;
    bool has_call_gaps;
};

struct segments {
    struct segment *items;
    size_t count;
};

bool profile_has_magic(struct bytes file);

/* Returns NULL, or what is wrong with the file. */
const char *profile_read(struct bytes file, struct segments *segments);

size_t segment_call_count(const struct segment *segment);
struct call_slot segment_call(const struct segment *segment, size_t index);

size_t segment_function_count(const struct segment *segment);

/* What tells a function from others, and from its own earlier versions. */
struct bytes segment_function_identity(const struct segment *segment, size_t index);

/* Where a function's counters and bitmap are. They need not lie inside the segment's. */
struct function_record {
    uint64_t name_hash, structure_hash;
    uint32_t first_counter, counter_count, bitmap_offset, bitmap_bytes;
};

struct function_record segment_function(const struct segment *segment, size_t index);
size_t segment_counter_count(const struct segment *segment);
bool segment_function_ran(const struct segment *segment, size_t index);

#endif
