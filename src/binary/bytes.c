#include "binary/bytes.h"

#include <string.h>

uint64_t bytes_number(struct bytes whole, uint64_t offset, size_t width, bool big_endian)
{
    struct bytes field = bytes_slice(whole, offset, width);
    uint64_t value = 0;
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && !big_endian &&
        (field.size == 8 || field.size == 4)) {
        memcpy(&value, field.data, 4);
        if (field.size == 8)
            memcpy(&value, field.data, 8);
        return value;
    }
    for (size_t i = 0; i < field.size; i++)
        value = value << 8 | field.data[big_endian ? i : field.size - 1 - i];
    return value;
}

uint64_t bytes_little(struct bytes whole, uint64_t offset, size_t width)
{
    return bytes_number(whole, offset, width, false);
}

void bytes_store(void *to, uint64_t value, size_t width, bool big_endian)
{
    for (size_t i = 0; i < width; i++, value >>= 8)
        ((unsigned char *)to)[big_endian ? width - 1 - i : i] = (unsigned char)value;
}

const char *bytes_string(struct bytes whole, uint64_t offset)
{
    if (offset >= whole.size || !memchr(whole.data + offset, 0, whole.size - (size_t)offset))
        return "";
    return (const char *)whole.data + offset;
}

char *bytes_field(struct bytes whole, uint64_t offset, size_t size)
{
    struct bytes field = bytes_slice(whole, offset, size);
    const unsigned char *end = memchr(field.data, 0, field.size);
    return text_copy((const char *)field.data, end ? (size_t)(end - field.data) : field.size);
}

uint64_t reader_number(struct reader *reader, uint64_t most)
{
    uint64_t number = 0;
    for (unsigned shift = 0; reader->rest.size && shift < 64; shift += 7) {
        unsigned byte = *reader->rest.data++;
        reader->rest.size--;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (number > most)
            break;
        if (byte < 0x80)
            return number;
    }
    reader->overrun = true;
    reader->rest.size = 0;
    return 0;
}

bool bytes_equal(struct bytes left, struct bytes right)
{
    return left.size == right.size && (!left.size || !memcmp(left.data, right.data, left.size));
}

bool bytes_start_with(struct bytes whole, const char *prefix)
{
    return bytes_equal(bytes_slice(whole, 0, strlen(prefix)), text_bytes(prefix));
}

size_t bytes_find(struct bytes whole, const char *text)
{
    return bytes_search(whole, text_bytes(text));
}

size_t bytes_search(struct bytes whole, struct bytes part)
{
    for (size_t at = 0; part.size && at + part.size <= whole.size; at++) {
        const unsigned char *first =
            memchr(whole.data + at, *part.data, whole.size - part.size - at + 1);
        if (!first)
            break;
        at = (size_t)(first - whole.data);
        if (memcmp(first, part.data, part.size) == 0)
            return at;
    }
    return whole.size;
}

bool bytes_hold(struct bytes whole, const char *text)
{
    return bytes_find(whole, text) < whole.size;
}
