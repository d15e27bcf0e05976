/* Bounds-checked access to the bytes of a file. */
#ifndef BINARY_BYTES_H
#define BINARY_BYTES_H

#include "base/text.h"

/* Empty unless the whole range lies inside `whole`. */
static inline struct bytes bytes_slice(struct bytes whole, uint64_t offset, uint64_t size)
{
    if (offset > whole.size || size > whole.size - offset || size == 0)
        return (struct bytes){(const unsigned char *)"", 0};
    return (struct bytes){whole.data + offset, (size_t)size};
}

/* An unsigned number of `width` bytes; 0 if it does not lie inside `whole`. */
uint64_t bytes_number(struct bytes whole, uint64_t offset, size_t width, bool big_endian);
uint64_t bytes_little(struct bytes whole, uint64_t offset, size_t width);
void bytes_store(void *to, uint64_t value, size_t width, bool big_endian);

/* The NUL-terminated string at `offset`; "" if it does not end inside `whole`. */
const char *bytes_string(struct bytes whole, uint64_t offset);

/* A copy of the text in a fixed-size field, which need not end in a NUL. */
char *bytes_field(struct bytes whole, uint64_t offset, size_t size);

/* Reads through bytes from their start. Once it has overrun them, it gives only zeros. */
struct reader {
    struct bytes rest;
    bool overrun;
};

static inline struct bytes reader_take(struct reader *reader, uint64_t size)
{
    struct bytes taken = bytes_slice(reader->rest, 0, size);
    reader->overrun |= taken.size != size;
    reader->rest = bytes_slice(reader->rest, size, reader->rest.size - size);
    return taken;
}

/* An unsigned LEB128 number. One above `most` counts as an overrun. */
uint64_t reader_number(struct reader *reader, uint64_t most);

bool bytes_equal(struct bytes left, struct bytes right);
bool bytes_start_with(struct bytes whole, const char *prefix);

/* The offset of the first `text` in `whole`, or whole.size. */
size_t bytes_find(struct bytes whole, const char *text);
size_t bytes_search(struct bytes whole, struct bytes part);
bool bytes_hold(struct bytes whole, const char *text);

#endif
