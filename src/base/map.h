/* A hash table on the heap, from byte strings to pointers. Starts zeroed. */
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include "base/text.h"

struct map {
    struct map_entry *entries;
    size_t count, capacity;
};

/* NULL if the key is not there. */
void *map_get(const struct map *map, struct bytes key);

/* Where the key's value is, until the next call. A new key is copied, and its value is NULL. */
void **map_place(struct map *map, struct bytes key);

/* Adds a key to a map that serves as a set. False if it was there. */
bool map_add(struct map *map, struct bytes key);

/* For a map of places in a list: the key's index, which is `count` if the key is new. */
size_t map_index(struct map *map, struct bytes key, size_t count);

/* Leaves the values alone. */
void map_free(struct map *map);

/* For a map whose values are on the heap. */
void map_free_values(struct map *map);

/* A variable's bytes as a key. */
#define KEY_OF(variable) ((struct bytes){(const unsigned char *)&(variable), sizeof(variable)})

#endif
