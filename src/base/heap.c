#include "base/heap.h"

#include "base/message.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

void *heap_resize(void *memory, size_t count, size_t item_size)
{
    void *moved = count < SIZE_MAX / 2 / item_size ? realloc(memory, count * item_size + 1) : NULL;
    if (!moved)
        fail("out of memory");
    return moved;
}

char *heap_copy(const void *data, size_t size)
{
    char *copy = memcpy(heap_resize(NULL, size, 1), data, size);
    copy[size] = '\0';
    return copy;
}

char *heap_text(const char *text)
{
    return heap_copy(text, strlen(text));
}

void *heap_grow(void *items, size_t count, size_t item_size)
{
    return count & (count - 1) ? items : heap_resize(items, 2 * count + 1, item_size);
}
