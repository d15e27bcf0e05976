/* LLVM's raw profile, and the note that profcc keeps in its padding.
 * docs/formats.md describes both. Numbers are in the byte order of the program that wrote them. */
#ifndef FORMAT_PROFRAW_H
#define FORMAT_PROFRAW_H

#include "format/versions.h"

#include <stddef.h>
#include <stdint.h>

#define PROFRAW_MAGIC_64 UINT64_C(0xff6c70726f667281)
#define PROFRAW_MAGIC_32 UINT64_C(0xff6c70726f665281)

/* The version word holds the format in its low half, and these flags. */
#define PROFRAW_FORMAT_MASK UINT64_C(0xffffffff)
#define PROFRAW_PGO (UINT64_C(1) << 56)
#define PROFRAW_CONTEXT (UINT64_C(1) << 57)
#define PROFRAW_CORRELATED (UINT64_C(1) << 59)
#define PROFRAW_BYTE_COUNTERS (UINT64_C(1) << 60)
#define PROFRAW_TEMPORAL (UINT64_C(1) << 63)

#define DEFAULT_PROFILE_NAME "default_%m.profraw"
#define RUSTC_PROFILE_NAME "default_%m_%p.profraw"

/* The header's 64-bit words, in file order. */
enum profraw_field {
    FIELD_MAGIC,
    FIELD_VERSION,
    FIELD_BINARY_ID_BYTES,
    FIELD_RECORDS,
    FIELD_PADDING_BEFORE_COUNTERS,
    FIELD_COUNTERS,
    FIELD_PADDING_AFTER_COUNTERS,
    FIELD_BITMAP_BYTES,
    FIELD_PADDING_AFTER_BITMAP,
    FIELD_UNIFORM_COUNTERS,
    FIELD_PADDING_AFTER_UNIFORM,
    FIELD_UNIFORM_DELTA,
    FIELD_NAME_BYTES,
    FIELD_COUNTERS_DELTA,
    FIELD_BITMAP_DELTA,
    FIELD_NAMES_DELTA,
    FIELD_VTABLES,
    FIELD_VTABLE_NAME_BYTES,
    FIELD_LAST_VALUE_KIND,
    FIELD_COUNT,
};

static inline int profraw_has_field(int format, int field)
{
    static const unsigned char since[FIELD_COUNT] = {
        [FIELD_BITMAP_BYTES] = 9,       [FIELD_PADDING_AFTER_BITMAP] = 9,
        [FIELD_BITMAP_DELTA] = 9,       [FIELD_VTABLES] = 10,
        [FIELD_VTABLE_NAME_BYTES] = 10, [FIELD_UNIFORM_COUNTERS] = 11,
        [FIELD_UNIFORM_DELTA] = 11,     [FIELD_PADDING_AFTER_UNIFORM] = 11,
    };
    return format >= since[field];
}

/* A field's index among the header's words; with FIELD_COUNT, how many words there are. */
static inline unsigned profraw_word(int format, int field)
{
    unsigned index = 0;
    for (int earlier = 0; earlier < field; earlier++)
        index += (unsigned)profraw_has_field(format, earlier);
    return index;
}

#define PROFRAW_VALUE_KINDS(format) ((format) >= 10 ? 3 : 2)

/* A function's record, in memory and in the file. Each field comes with the first format that has
 * it, and is aligned to its own width; the record is padded to 8 bytes.
 * - `counters` and `bitmap` are relative to the record from format 8 on.
 * - `values` is the runtime's to use: in memory, the offset of the record's block in the segment.
 */
#define PROFRAW_RECORD(NUMBER, POINTER, NUMBER_PER_VALUE_KIND)                                     \
    NUMBER(7, name_hash, 64)                                                                       \
    NUMBER(7, structure_hash, 64)                                                                  \
    POINTER(7, counters)                                                                           \
    POINTER(11, uniform_counters)                                                                  \
    POINTER(9, bitmap)                                                                             \
    POINTER(7, function)                                                                           \
    POINTER(7, values)                                                                             \
    NUMBER(7, counter_count, 32)                                                                   \
    NUMBER_PER_VALUE_KIND(7, sites, 16)                                                            \
    NUMBER(11, wave_size, 16)                                                                      \
    NUMBER(9, bitmap_bytes, 32)

/* The offset of each field, for a reader of any format. A field that the format lacks has 0. */
struct profraw_record_layout {
#define OFFSET(since, name) size_t name;
#define SIZED_OFFSET(since, name, bits) OFFSET(since, name)
    PROFRAW_RECORD(SIZED_OFFSET, OFFSET, SIZED_OFFSET)
#undef OFFSET
#undef SIZED_OFFSET
    size_t size;
};

static inline size_t profraw_place_field(size_t *end, size_t width, size_t count)
{
    size_t offset = (*end + width - 1) / width * width;
    *end = offset + width * count;
    return offset;
}

static inline struct profraw_record_layout profraw_record_layout(int format, size_t pointer_bytes)
{
    struct profraw_record_layout layout;
    size_t end = 0;
#define PLACE(since, name, width, count)                                                           \
    layout.name = format >= (since) ? profraw_place_field(&end, width, count) : 0;
#define NUMBER(since, name, bits) PLACE(since, name, (bits) / 8, 1)
#define POINTER(since, name) PLACE(since, name, pointer_bytes, 1)
#define PER_KIND(since, name, bits) PLACE(since, name, (bits) / 8, PROFRAW_VALUE_KINDS(format))
    PROFRAW_RECORD(NUMBER, POINTER, PER_KIND)
#undef PLACE
#undef NUMBER
#undef POINTER
#undef PER_KIND
    layout.size = profraw_place_field(&end, 8, 0);
    return layout;
}

enum profraw_value_kind {
    VALUE_CALL_TARGET,
    VALUE_MEMORY_SIZE,
    VALUE_VTABLE
};

struct profraw_value {
    uint64_t value, count;
};

#define NOTE_MAGIC UINT64_C(0x316e6363666f7270)

enum {
    NOTE_VERSION = 3,
    NOTE_COMPILER_BYTES = 64,
    NOTE_MODULE_BYTES = 4096
};

/* The bits of a note's flags. */
enum {
    NOTE_THREADS_RACED = 1,   /* threads have shared these counters without atomics */
    NOTE_PROCESSES_RACED = 2, /* so have processes */
    NOTE_SPARE = 4, /* a parent holds the lock for its children, so only writer_id tells whether one
                       is live */
    NOTE_VACATED = 8, /* the one run that counted here has moved its counts to another file */
    NOTE_RESET = 16,  /* the program has dropped counts, while some of its functions were running */
    NOTE_UNSEEN = 32  /* only threads that no runtime saw start count here, all in this one place */
};

/* Follows the records of each segment. Later versions only add fields at the end. */
struct profile_note {
    uint64_t magic;
    uint64_t version;
    uint64_t segment_bytes; /* from this segment's header to the next one's */
    uint64_t signature;     /* of the module's build, and of the segment's layout */
    uint64_t runs_started, runs_finished;
    uint64_t writer;     /* tells the latest writer from other processes; exec keeps it */
    uint32_t writer_id;  /* its process id */
    uint32_t timestamps; /* the last one handed out, in a temporal profile */
    char compiler[NOTE_COMPILER_BYTES];
    char module[NOTE_MODULE_BYTES];
    uint64_t creator; /* like `writer`, but for good: tells a segment from one that replaces it */
    uint64_t flags;   /* from version 2 */

    /* From version 3. The table of format/calls.h follows the note. */
    uint64_t call_slots;
    uint64_t corrected_runs; /* the abrupt ones whose whole stack is in that table */
    uint64_t has_call_gaps;  /* some calls may have been left unseen */
};

/* The name of the one function in the placeholder that covers a segment while it is written. */
#define PLACEHOLDER_NAME "profcc.pending"
#define PLACEHOLDER_NAME_HASH UINT64_C(0xdcdcdab6e86113fe)

/* A file's locks: one for changing its list of segments, then one for each segment's writer. */
enum {
    LOCK_STRUCTURE = 0,
    LOCK_FIRST_SEGMENT = 1
};

#endif
