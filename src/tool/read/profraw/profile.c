#include "tool/read/profraw/profile.h"

#include "base/arena.h"
#include "binary/bytes.h"
#include "format/hash.h"

#include <inttypes.h>

enum {
    IDENTITY_BYTES = 16 /* a record starts with the hashes of its name and its structure */
};

static const char torn[] = "the profile is cut short or damaged";

static uint64_t number(const struct segment *segment, uint64_t offset, size_t width)
{
    return bytes_number(segment->content, offset, width, segment->big_endian);
}

static uint64_t field(const struct segment *segment, enum profraw_field which)
{
    if (!profraw_has_field(segment->format, which))
        return 0;
    return number(segment, 8 * (uint64_t)profraw_word(segment->format, which), 8);
}

static size_t counter_bytes(const struct segment *segment)
{
    return segment->version & PROFRAW_BYTE_COUNTERS ? 1 : 8;
}

static bool read_magic(struct segment *segment)
{
    segment->big_endian = bytes_little(segment->content, 0, 1) == 0xff;
    uint64_t magic = number(segment, 0, 8);
    segment->pointer_bytes = magic == PROFRAW_MAGIC_64 ? 8 : 4;
    return magic == PROFRAW_MAGIC_64 || magic == PROFRAW_MAGIC_32;
}

bool profile_has_magic(struct bytes file)
{
    return read_magic(&(struct segment){.content = file});
}

struct cursor {
    struct bytes whole;
    uint64_t at;
    bool overrun;
};

static struct bytes take(struct cursor *cursor, uint64_t count, size_t item_bytes)
{
    cursor->overrun |= count > (cursor->whole.size - cursor->at) / item_bytes;
    uint64_t size = cursor->overrun ? 0 : count * item_bytes;
    cursor->at += size;
    return bytes_slice(cursor->whole, cursor->at - size, size);
}

static struct bytes skip_zeros(struct bytes whole, uint64_t at)
{
    while (at < whole.size && !whole.data[at])
        at++;
    return bytes_slice(whole, at, whole.size - at);
}

/* Returns the segment's size by its note, or 0 if the padding holds none. */
static uint64_t read_note(struct segment *segment, struct bytes note)
{
#define NOTE_NUMBER(name)                                                                          \
    bytes_number(note, offsetof(struct profile_note, name), 8, segment->big_endian)
    if (note.size < offsetof(struct profile_note, flags) || NOTE_NUMBER(magic) != NOTE_MAGIC)
        return 0;
    segment->signature = NOTE_NUMBER(signature);
    segment->creator = NOTE_NUMBER(creator);
    segment->flags = NOTE_NUMBER(version) >= 2 ? NOTE_NUMBER(flags) : 0;
    segment->runs_started = NOTE_NUMBER(runs_started);
    segment->runs_finished = NOTE_NUMBER(runs_finished);
    segment->writer_id = (uint32_t)bytes_number(note, offsetof(struct profile_note, writer_id), 4,
                                                segment->big_endian);
    segment->compiler = bytes_string(
        bytes_slice(note, offsetof(struct profile_note, compiler), NOTE_COMPILER_BYTES), 0);
    segment->module = bytes_string(
        bytes_slice(note, offsetof(struct profile_note, module), NOTE_MODULE_BYTES), 0);
    if (NOTE_NUMBER(version) >= 3 && NOTE_NUMBER(call_slots) <= note.size) {
        segment->calls = bytes_slice(note, sizeof(struct profile_note),
                                     NOTE_NUMBER(call_slots) * sizeof(struct call_slot));
        segment->corrected_runs = NOTE_NUMBER(corrected_runs);
        segment->has_call_gaps = NOTE_NUMBER(has_call_gaps);
    }
    return NOTE_NUMBER(segment_bytes);
}

static struct bytes find_values(const struct segment *segment, struct cursor cursor)
{
    take(&cursor, -cursor.at % 8, 1);
    take(&cursor, field(segment, FIELD_VTABLES), 8 + 2 * segment->pointer_bytes);
    take(&cursor, field(segment, FIELD_VTABLE_NAME_BYTES), 1);
    take(&cursor, -cursor.at % 8, 1);
    struct bytes rest = bytes_slice(segment->content, cursor.at, segment->content.size - cursor.at);
    return bytes_slice(rest, 0, !cursor.overrun && bytes_little(rest, 0, 4) ? rest.size : 0);
}

static const char *read_parts(struct segment *segment)
{
    struct cursor cursor = {.whole = segment->content};
    take(&cursor, profraw_word(segment->format, FIELD_COUNT), 8);
    struct bytes ids = take(&cursor, field(segment, FIELD_BINARY_ID_BYTES), 1);
    segment->build_id = bytes_slice(ids, 8, bytes_number(ids, 0, 8, segment->big_endian));
    segment->records = take(&cursor, field(segment, FIELD_RECORDS), segment->record.size);
    struct bytes padding = take(&cursor, field(segment, FIELD_PADDING_BEFORE_COUNTERS), 1);
    segment->counters = take(&cursor, field(segment, FIELD_COUNTERS), counter_bytes(segment));
    take(&cursor, field(segment, FIELD_PADDING_AFTER_COUNTERS), 1);
    segment->bitmap = take(&cursor, field(segment, FIELD_BITMAP_BYTES), 1);
    segment->bitmap_delta = field(segment, FIELD_BITMAP_DELTA);
    for (int part = FIELD_PADDING_AFTER_BITMAP; part <= FIELD_PADDING_AFTER_UNIFORM; part++)
        take(&cursor, field(segment, part), part == FIELD_UNIFORM_COUNTERS ? 8 : 1);
    segment->names = take(&cursor, field(segment, FIELD_NAME_BYTES), 1);
    segment->counters_delta = field(segment, FIELD_COUNTERS_DELTA);
    if (cursor.overrun || (!segment->counters.size && segment->records.size))
        return torn;

    uint64_t size = read_note(segment, padding);
    if (segment->module && (size < cursor.at || size > segment->content.size))
        return torn;
    if (!segment->module) {
        /* Values have no stated size, so a profile that has some takes the rest of the file. */
        struct bytes rest = skip_zeros(segment->content, cursor.at);
        size = segment->content.size - (profile_has_magic(rest) ? rest.size : 0);
        segment->signature = hash_bytes(segment->version, segment->names.data, segment->names.size);
        segment->signature = hash_bytes(segment->signature, ids.data, ids.size);
        for (size_t i = 0; i < segment_function_count(segment); i++)
            segment->signature = hash_bytes(
                segment->signature, segment_function_identity(segment, i).data, IDENTITY_BYTES);
    }
    segment->content.size = (size_t)size;
    if (segment->module)
        segment->values = find_values(segment, cursor);
    return NULL;
}

static const char *read_segment(struct segment *segment)
{
    if (!read_magic(segment) || segment->content.size < 16)
        return torn;
    segment->version = number(segment, 8, 8);
    uint64_t format = segment->version & PROFRAW_FORMAT_MASK;
    if (format < PROFRAW_OLDEST || format > PROFRAW_NEWEST)
        return text_format("the profile has raw format %" PRIu64
                           ", and profcc reads %d to %d, those of " KNOWN_CLANGS
                           "; use its own compiler's llvm-profdata%s",
                           format, PROFRAW_OLDEST, PROFRAW_NEWEST,
                           format > PROFRAW_NEWEST ? ", or a later profcc" : "");
    segment->format = (int)format;
    segment->record = profraw_record_layout(segment->format, segment->pointer_bytes);
    return read_parts(segment);
}

const char *profile_read(struct bytes file, struct segments *segments)
{
    *segments = (struct segments){0};
    if (!profile_has_magic(file))
        return file.size ? "this is not a raw profile; name the folder that has the data, and a "
                           "program with --binary"
                         : "the file is empty, as the toolchain's own runtime leaves it after a "
                           "kill unless its name has %c";
    for (struct bytes rest = file; rest.size;) {
        struct segment segment = {.content = rest};
        const char *problem = read_segment(&segment);
        if (problem)
            return problem;
        if (bytes_number(segment.records, 0, 8, segment.big_endian) == PLACEHOLDER_NAME_HASH)
            break;
        if (segment.counters.size)
            *ARENA_PUSH(segments->items, segments->count) = segment;
        rest = skip_zeros(rest, segment.content.size);
    }
    return NULL;
}

size_t segment_call_count(const struct segment *segment)
{
    return segment->calls.size / sizeof(struct call_slot);
}

struct call_slot segment_call(const struct segment *segment, size_t index)
{
    size_t at = index * sizeof(struct call_slot);
    return (struct call_slot){
        bytes_number(segment->calls, at, 8, segment->big_endian),
        (int64_t)bytes_number(segment->calls, at + 8, 8, segment->big_endian)};
}

size_t segment_function_count(const struct segment *segment)
{
    return segment->records.size / segment->record.size;
}

struct bytes segment_function_identity(const struct segment *segment, size_t index)
{
    return bytes_slice(segment->records, index * segment->record.size, IDENTITY_BYTES);
}

struct function_record segment_function(const struct segment *segment, size_t index)
{
    const struct profraw_record_layout *layout = &segment->record;
    uint64_t at = index * layout->size;
#define RECORD_NUMBER(name, width)                                                                 \
    bytes_number(segment->records, at + layout->name, width, segment->big_endian)
    uint64_t origin = segment->format >= 8 ? at : 0;
    uint32_t counters = (uint32_t)(RECORD_NUMBER(counters, segment->pointer_bytes) + origin -
                                   segment->counters_delta);
    uint32_t bitmap =
        (uint32_t)(RECORD_NUMBER(bitmap, segment->pointer_bytes) + origin - segment->bitmap_delta);
    uint32_t bitmap_bytes = layout->bitmap_bytes ? (uint32_t)RECORD_NUMBER(bitmap_bytes, 4) : 0;
    return (struct function_record){RECORD_NUMBER(name_hash, 8),
                                    RECORD_NUMBER(structure_hash, 8),
                                    counters / (uint32_t)counter_bytes(segment),
                                    (uint32_t)RECORD_NUMBER(counter_count, 4),
                                    bitmap_bytes ? bitmap : 0,
                                    bitmap_bytes};
}

size_t segment_counter_count(const struct segment *segment)
{
    return segment->counters.size / counter_bytes(segment);
}

bool segment_function_ran(const struct segment *segment, size_t index)
{
    struct function_record record = segment_function(segment, index);
    struct bytes counters =
        bytes_slice(segment->counters, (uint64_t)record.first_counter * counter_bytes(segment),
                    (uint64_t)record.counter_count * counter_bytes(segment));
    unsigned char untouched = counter_bytes(segment) == 1 ? 0xff : 0;
    for (size_t i = 0; i < counters.size; i++)
        if (counters.data[i] != untouched)
            return true;
    return false;
}
