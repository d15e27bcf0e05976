#include "binary/bitstream.h"

#include "base/arena.h"
#include "binary/bytes.h"

enum id {
    ID_END,
    ID_BLOCK,
    ID_ABBREVIATION,
    ID_PLAIN,
    ID_FIRST_ABBREVIATED
};

enum encoding {
    ENCODING_LITERAL,
    ENCODING_FIXED,
    ENCODING_VARIABLE,
    ENCODING_ARRAY, /* the next operand is that of its elements */
    ENCODING_LETTER,
    ENCODING_BLOB
};

enum {
    WIDEST = 32,
    MOST_OPERANDS = 64
};

struct abbreviation {
    struct operand {
        enum encoding encoding;
        uint64_t value; /* or the width */
    } *operands;
    size_t count;
};

static uint64_t bits_left(const struct bitstream *stream)
{
    return 8 * (uint64_t)stream->bytes.size - stream->at;
}

static uint64_t take_fixed(struct bitstream *stream, uint64_t width)
{
    stream->overrun |= width > WIDEST || width > bits_left(stream);
    if (stream->overrun || !width)
        return 0;
    uint64_t shift = stream->at % 8;
    uint64_t value = bytes_little(stream->bytes, stream->at / 8, (size_t)(shift + width + 7) / 8);
    stream->at += width;
    return value >> shift & ((UINT64_C(1) << width) - 1);
}

/* The highest bit of each piece says that another follows. */
static uint64_t take_variable(struct bitstream *stream, uint64_t width)
{
    uint64_t value = 0;
    for (uint64_t shift = 0; width > 1 && width <= WIDEST && shift < 64; shift += width - 1) {
        uint64_t more = UINT64_C(1) << (width - 1);
        uint64_t piece = take_fixed(stream, width);
        value |= (piece & (more - 1)) << shift;
        if (!(piece & more))
            return value;
    }
    stream->overrun |= width != 0;
    return 0;
}

static struct bytes take_aligned(struct bitstream *stream, uint64_t size)
{
    take_fixed(stream, -stream->at % WIDEST);
    struct bytes taken = bytes_slice(stream->bytes, stream->at / 8, size);
    stream->overrun |= taken.size != size;
    stream->at += 8 * (uint64_t)taken.size;
    take_fixed(stream, -stream->at % WIDEST);
    return taken;
}

static void define_abbreviation(struct bitstream *stream)
{
    struct abbreviation *abbreviation =
        ARENA_PUSH(stream->abbreviations.items, stream->abbreviations.count);
    uint64_t count = take_variable(stream, 5);
    stream->overrun |= !count || count > MOST_OPERANDS;
    while (abbreviation->count < count && !stream->overrun) {
        struct operand *operand = ARENA_PUSH(abbreviation->operands, abbreviation->count);
        if (take_fixed(stream, 1)) {
            operand->value = take_variable(stream, 8);
            continue;
        }
        operand->encoding = (enum encoding)take_fixed(stream, 3);
        if (operand->encoding == ENCODING_FIXED || operand->encoding == ENCODING_VARIABLE)
            operand->value = take_variable(stream, 5);
    }
}

static uint64_t take_operand(struct bitstream *stream, struct operand operand)
{
    static const char letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
    if (operand.encoding == ENCODING_FIXED)
        return take_fixed(stream, operand.value);
    if (operand.encoding == ENCODING_VARIABLE)
        return take_variable(stream, operand.value);
    if (operand.encoding == ENCODING_LETTER)
        return (uint64_t)letters[take_fixed(stream, 6)];
    return operand.value;
}

static void take_array(struct bitstream *stream, struct operand element, struct bit_record *record)
{
    for (uint64_t count = take_variable(stream, 6); count && !stream->overrun; count--) {
        uint64_t before = stream->at;
        uint64_t field = take_operand(stream, element);
        *ARENA_PUSH(record->fields, record->count) = field;
        stream->overrun |= stream->at == before;
    }
}

static void take_abbreviated(struct bitstream *stream, const struct abbreviation *abbreviation,
                             struct bit_record *record)
{
    record->code = take_operand(stream, abbreviation->operands[0]);
    for (size_t i = 1; i < abbreviation->count; i++) {
        struct operand operand = abbreviation->operands[i];
        if (operand.encoding == ENCODING_ARRAY && i + 1 < abbreviation->count) {
            take_array(stream, abbreviation->operands[++i], record);
        } else if (operand.encoding == ENCODING_BLOB) {
            take_aligned(stream, take_variable(stream, 6));
        } else {
            uint64_t field = take_operand(stream, operand);
            *ARENA_PUSH(record->fields, record->count) = field;
        }
    }
}

struct bitstream bitstream_open(struct bytes bytes)
{
    return (struct bitstream){.bytes = bytes, .id_bits = 2};
}

static struct bitstream stream_of(const struct bit_record *block)
{
    return (struct bitstream){.bytes = block->block, .id_bits = block->id_bits};
}

/* Each record of that block names the kind of block that the abbreviations after it are for. */
struct bitstream bitstream_enter(const struct bit_record *block, const struct bit_record *shared)
{
    struct bitstream stream = stream_of(block);
    struct bitstream information = shared ? stream_of(shared) : bitstream_open(text_bytes(""));
    struct abbreviations *all = &information.abbreviations;
    struct bit_record record;
    for (bool goes_on = true, is_ours = false; goes_on;) {
        size_t first = all->count;
        goes_on = bitstream_next(&information, &record);
        for (size_t i = first; i < all->count && is_ours && !information.overrun; i++)
            *ARENA_PUSH(stream.abbreviations.items, stream.abbreviations.count) = all->items[i];
        is_ours = record.count && record.fields[0] == block->code;
    }
    return stream;
}

bool bitstream_next(struct bitstream *stream, struct bit_record *record)
{
    uint64_t id;
    while ((id = take_fixed(stream, stream->id_bits)) == ID_ABBREVIATION)
        define_abbreviation(stream);
    *record = (struct bit_record){.is_block = id == ID_BLOCK};
    if (id == ID_BLOCK) {
        record->code = take_variable(stream, 8);
        record->id_bits = (unsigned)take_variable(stream, 4);
        take_aligned(stream, 0);
        record->block = take_aligned(stream, 4 * take_fixed(stream, WIDEST));
    } else if (id == ID_PLAIN) {
        record->code = take_variable(stream, 6);
        take_array(stream, (struct operand){ENCODING_VARIABLE, 6}, record);
    } else if (id >= ID_FIRST_ABBREVIATED &&
               id - ID_FIRST_ABBREVIATED < stream->abbreviations.count) {
        take_abbreviated(stream, &stream->abbreviations.items[id - ID_FIRST_ABBREVIATED], record);
    } else {
        return false;
    }
    return !stream->overrun;
}
