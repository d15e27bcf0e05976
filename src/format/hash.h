/* A 64-bit hash for telling things apart. It is no defence against a forger. */
#ifndef FORMAT_HASH_H
#define FORMAT_HASH_H

#include <stddef.h>
#include <stdint.h>

static inline uint64_t hash_number(uint64_t hash, uint64_t number)
{
    hash = (hash ^ number) * 0x9e3779b97f4a7c15U + 1;
    return hash ^ hash >> 29;
}

static inline uint64_t hash_bytes(uint64_t hash, const void *data, size_t size)
{
    const unsigned char *at = data;
    hash = hash_number(hash, size);
    for (; size >= 8; size -= 8, at += 8)
        hash = hash_number(hash, (uint64_t)at[0] | (uint64_t)at[1] << 8 | (uint64_t)at[2] << 16 |
                                     (uint64_t)at[3] << 24 | (uint64_t)at[4] << 32 |
                                     (uint64_t)at[5] << 40 | (uint64_t)at[6] << 48 |
                                     (uint64_t)at[7] << 56);
    for (; size; size--)
        hash = hash_number(hash, *at++);
    return hash;
}

#endif
