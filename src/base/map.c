#include "base/map.h"

#include "base/heap.h"
#include "format/hash.h"

#include <stdlib.h>
#include <string.h>

struct map_entry {
    uint64_t hash;
    struct bytes key; /* without data if the entry is free */
    void *value;
};

static struct map_entry *find(const struct map *map, struct bytes key, uint64_t hash)
{
    for (size_t at = (size_t)hash;; at++) {
        struct map_entry *entry = &map->entries[at & (map->capacity - 1)];
        if (!entry->key.data || (entry->hash == hash && entry->key.size == key.size &&
                                 memcmp(entry->key.data, key.data, key.size) == 0))
            return entry;
    }
}

static uint64_t hash_key(struct bytes key)
{
    return hash_number(hash_bytes(0, key.data, key.size), 0);
}

static void grow(struct map *map)
{
    struct map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 16;
    map->entries = heap_resize(NULL, map->capacity, sizeof *map->entries);
    memset(map->entries, 0, map->capacity * sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key.data)
            *find(map, old.entries[i].key, old.entries[i].hash) = old.entries[i];
    free(old.entries);
}

void *map_get(const struct map *map, struct bytes key)
{
    return map->count ? find(map, key, hash_key(key))->value : NULL;
}

void **map_place(struct map *map, struct bytes key)
{
    if (4 * map->count >= 3 * map->capacity)
        grow(map);
    uint64_t hash = hash_key(key);
    struct map_entry *entry = find(map, key, hash);
    if (!entry->key.data) {
        *entry = (struct map_entry){hash, {(void *)heap_copy(key.data, key.size), key.size}, NULL};
        map->count++;
    }
    return &entry->value;
}

bool map_add(struct map *map, struct bytes key)
{
    static char present;
    void **place = map_place(map, key);
    bool is_new = !*place;
    *place = &present;
    return is_new;
}

size_t map_index(struct map *map, struct bytes key, size_t count)
{
    void **place = map_place(map, key);
    if (!*place)
        *place = (void *)(uintptr_t)(count + 1);
    return (uintptr_t)*place - 1;
}

void map_free(struct map *map)
{
    for (size_t i = 0; i < map->capacity; i++)
        free((void *)map->entries[i].key.data);
    free(map->entries);
    *map = (struct map){0};
}

void map_free_values(struct map *map)
{
    for (size_t i = 0; i < map->capacity; i++)
        free(map->entries[i].value);
    map_free(map);
}
