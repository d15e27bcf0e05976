/* The programs' one memory policy: allocate freely and release in bulk. Running out is fatal. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <stddef.h>

/* Zeroed room for `count` items. */
void *arena_allocate(size_t count, size_t item_size);

/* Returns `items`, moved if need be, with a zeroed item at index `count` and another after it.
 * The array must have been grown by this function alone, one item at a time, from NULL. */
void *arena_grow(void *items, size_t count, size_t item_size);

/* Adds one zeroed item to a growable array and yields its address. */
#define ARENA_PUSH(items, count)                                                                   \
    ((items) = arena_grow((items), (count), sizeof *(items)), &(items)[(count)++])

struct arena_mark {
    struct arena_block *block;
    size_t used;
};

/* arena_release frees all that was allocated since the mark was taken. */
struct arena_mark arena_mark(void);
void arena_release(struct arena_mark mark);

#endif
