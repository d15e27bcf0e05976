/* Each function with sites has a block: its size and its number of kinds. Each kind then has its
 * number, its number of sites, a byte for each site's length, padding, and the sites' values. */
#include "tool/read/profraw/value_sites.h"

#include "binary/bytes.h"

enum {
    HEADER_BYTES = 8, /* of a block, and of a kind */
    FIELD_BYTES = 4
};

static void compact_kind(struct reader *block, bool big_endian, struct buffer *result)
{
    struct bytes header = reader_take(block, HEADER_BYTES);
    uint64_t sites = bytes_number(header, FIELD_BYTES, FIELD_BYTES, big_endian);
    struct bytes lengths = reader_take(block, sites + -sites % 8);
    buffer_add(result, header.data, header.size);
    size_t new_lengths = result->size;
    buffer_add_zeros(result, lengths.size);
    for (size_t site = 0; site < sites && !block->overrun; site++) {
        for (unsigned slot = 0; slot < lengths.data[site]; slot++) {
            struct bytes value = reader_take(block, sizeof(struct profraw_value));
            if (!bytes_little(value, offsetof(struct profraw_value, count), sizeof(uint64_t)))
                continue;
            buffer_add(result, value.data, value.size);
            ((unsigned char *)result->data)[new_lengths + site]++;
        }
    }
}

static bool compact_block(struct reader block, bool big_endian, struct buffer *result)
{
    size_t start = result->size;
    struct bytes header = reader_take(&block, HEADER_BYTES);
    buffer_add(result, header.data, header.size);
    for (uint64_t kinds = bytes_number(header, FIELD_BYTES, FIELD_BYTES, big_endian);
         kinds && !block.overrun; kinds--)
        compact_kind(&block, big_endian, result);
    if (!block.overrun)
        bytes_store(result->data + start, result->size - start, FIELD_BYTES, big_endian);
    return !block.overrun;
}

struct bytes value_sites_compact(const struct segment *segment)
{
    if (!segment->values.size)
        return segment->content;
    struct buffer result = {0};
    buffer_add(&result, segment->content.data, segment->content.size - segment->values.size);
    struct reader blocks = {segment->values, false};
    for (uint64_t size; (size = bytes_number(blocks.rest, 0, FIELD_BYTES, segment->big_endian));)
        if (!compact_block((struct reader){reader_take(&blocks, size), false}, segment->big_endian,
                           &result))
            return segment->content;
    return buffer_bytes(&result);
}
