#include "tool/llvm/profile.h"

#include "base/arena.h"
#include "binary/bytes.h"
#include "format/hash.h"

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
    segment->compiler =
        bytes_field(note, offsetof(struct profile_note, compiler), NOTE_COMPILER_BYTES);
    segment->module = bytes_field(note, offsetof(struct profile_note, module), NOTE_MODULE_BYTES);
    return NOTE_NUMBER(segment_bytes);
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
    for (int part = FIELD_PADDING_AFTER_COUNTERS; part <= FIELD_PADDING_AFTER_UNIFORM; part++)
        take(&cursor, field(segment, part), part == FIELD_UNIFORM_COUNTERS ? 8 : 1);
    segment->names = take(&cursor, field(segment, FIELD_NAME_BYTES), 1);
    segment->counters_delta = field(segment, FIELD_COUNTERS_DELTA);
    if (cursor.overrun || !segment->counters.size)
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
    return NULL;
}

static const char *read_segment(struct segment *segment)
{
    if (!read_magic(segment) || segment->content.size < 16)
        return torn;
    segment->version = number(segment, 8, 8);
    uint64_t format = segment->version & PROFRAW_FORMAT_MASK;
    if (format < PROFRAW_OLDEST || format > PROFRAW_NEWEST)
        return "the profile is not in the format of " KNOWN_CLANGS;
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
        *ARENA_PUSH(segments->items, segments->count) = segment;
        rest = skip_zeros(rest, segment.content.size);
    }
    return NULL;
}

size_t segment_function_count(const struct segment *segment)
{
    return segment->records.size / segment->record.size;
}

struct bytes segment_function_identity(const struct segment *segment, size_t index)
{
    return bytes_slice(segment->records, index * segment->record.size, IDENTITY_BYTES);
}

bool segment_function_ran(const struct segment *segment, size_t index)
{
    uint64_t record = index * segment->record.size;
    uint64_t offset = bytes_number(segment->records, record + segment->record.counters,
                                   segment->pointer_bytes, segment->big_endian);
    offset += (segment->format >= 8 ? record : 0) - segment->counters_delta;
    uint64_t count = bytes_number(segment->records, record + segment->record.counter_count, 4,
                                  segment->big_endian);
    struct bytes counters =
        bytes_slice(segment->counters, offset & UINT32_MAX, count * counter_bytes(segment));
    unsigned char untouched = counter_bytes(segment) == 1 ? 0xff : 0;
    for (size_t i = 0; i < counters.size; i++)
        if (counters.data[i] != untouched)
            return true;
    return false;
}
