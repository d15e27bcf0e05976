/* Memory that outlasts a release of the arena. Running out is fatal. */
#ifndef BASE_HEAP_H
#define BASE_HEAP_H

#include <stddef.h>

/* As realloc, for `count` items. */
void *heap_resize(void *memory, size_t count, size_t item_size);

/* A copy with a NUL after it. */
char *heap_copy(const void *data, size_t size);
char *heap_text(const char *text);

/* Makes room for one more item in an array that has been grown by this alone, from NULL. */
void *heap_grow(void *items, size_t count, size_t item_size);

/* Adds one item, which is not initialised, and yields its address. */
#define HEAP_PUSH(items, count)                                                                    \
    ((items) = heap_grow((items), (count), sizeof *(items)), &(items)[(count)++])

#endif
