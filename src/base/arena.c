#include "base/arena.h"

#include "base/message.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    BLOCK_BYTES = 64 * 1024
};

struct arena_block {
    struct arena_block *previous;
    size_t used, capacity;
    alignas(max_align_t) char bytes[];
};

static struct arena_block *newest;

void *arena_allocate(size_t count, size_t item_size)
{
    if (item_size != 0 && count > SIZE_MAX / 2 / item_size)
        fail("out of memory");
    size_t unit = alignof(max_align_t);
    size_t size = (count * item_size + unit - 1) / unit * unit;
    if (!newest || newest->capacity - newest->used < size) {
        size_t capacity = size > BLOCK_BYTES ? size : BLOCK_BYTES;
        struct arena_block *block = malloc(sizeof *block + capacity);
        if (!block)
            fail("out of memory");
        *block = (struct arena_block){.previous = newest, .capacity = capacity};
        newest = block;
    }
    char *start = newest->bytes + newest->used;
    newest->used += size;
    return memset(start, 0, size);
}

void *arena_grow(void *items, size_t count, size_t item_size)
{
    /* Capacity is implied: the array doubles whenever its count reaches a power of two. */
    if ((count & (count - 1)) != 0)
        return items;
    void *larger = arena_allocate(2 * count + 2, item_size);
    return count ? memcpy(larger, items, count * item_size) : larger;
}

struct arena_mark arena_mark(void)
{
    return (struct arena_mark){newest, newest ? newest->used : 0};
}

void arena_release(struct arena_mark mark)
{
    while (newest != mark.block) {
        struct arena_block *previous = newest->previous;
        free(newest);
        newest = previous;
    }
    if (newest)
        newest->used = mark.used;
}
