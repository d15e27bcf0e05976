#include "format/increments.h"

#include "format/hash.h"

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))
#define INLINE static inline __attribute__((always_inline))

enum {
    REX_W = 0x48,
    REX_R = 0x04,
    NEARBY_BYTES = 64,
    WINDOW = 9 /* bytes that one look for pairs reads */
};

INLINE uint64_t word_at(const unsigned char *at)
{
    typedef uint64_t unaligned __attribute__((aligned(1), may_alias));
    uint64_t word = *(const unaligned *)(const void *)at;
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(word) : word;
}

/* Sets a bit in the byte for each of eight places where these two bytes are, less the `ignored`
 * bits of the second. It may set more, above the first. */
INLINE uint64_t find_pairs(const unsigned char *at, unsigned first, unsigned second,
                           unsigned ignored)
{
    uint64_t differences = (word_at(at) ^ EACH_BYTE(first)) |
                           ((word_at(at + 1) & ~EACH_BYTE(ignored)) ^ EACH_BYTE(second));
    return (differences - EACH_BYTE(1)) & ~differences & EACH_BYTE(0x80);
}

/* These are `inc`, `add` of a byte, and `add` of a register, all on eight bytes near the code. */
INLINE bool is_increment(const struct counted_code *code, size_t offset)
{
    const unsigned char *at = code->code + offset;
    size_t room = code->size - offset;
    if (room < 8 || at[0] != LOCK_PREFIX || (at[1] & ~REX_R) != REX_W)
        return false;
    bool is_add_of_register = at[2] == 0x01 && (at[3] & 0xc7) == 0x05;
    if (!is_add_of_register && !((at[2] == 0xff || at[2] == 0x83) && at[3] == 0x05))
        return false;
    size_t length = 8 + (at[2] == 0x83);
    int32_t displacement = (int32_t)(uint32_t)(word_at(at) >> 32);
    uint64_t place = offset + length + (uint64_t)(int64_t)displacement - (uint64_t)code->counters;
    return length <= room && place < code->counter_bytes && place % 8 == 0;
}

size_t pcc_increments_find(const struct counted_code *code, uint32_t *offsets, size_t room)
{
    size_t count = 0;
    for (size_t start = 0; start + 8 <= code->size; start += 8) {
        uint64_t pairs = 1;
        if (start + WINDOW <= code->size)
            pairs = find_pairs(code->code + start, LOCK_PREFIX, REX_W, REX_R);
        for (; pairs; pairs &= pairs - 1) {
            size_t offset = start + (size_t)__builtin_ctzll(pairs) / 8;
            if (is_increment(code, offset) && count++ < room)
                offsets[count - 1] = (uint32_t)offset;
        }
    }
    return count;
}

uint32_t pcc_increments_hash(const uint32_t *offsets, size_t count)
{
    uint64_t hash = count;
    for (size_t i = 1; i < count; i++)
        hash = hash_number(hash, offsets[i] - offsets[i - 1]);
    return (uint32_t)hash;
}

struct place {
    const unsigned char *code;
    size_t size, at;
};

/* Whether `count` bytes start at most `before` bytes before the place, or at most `after` after it.
 * They are the digits of a number, which memory holds backwards, so this code cannot find itself.
 */
static bool is_near(const struct place *place, size_t before, size_t after, uint64_t bytes,
                    size_t count)
{
    for (size_t start = place->at > before ? place->at - before : 0;
         start <= place->at + after && start + count <= place->size; start++) {
        size_t same = 0;
        while (same < count &&
               place->code[start + same] == (unsigned char)(bytes >> 8 * (count - 1 - same)))
            same++;
        if (same == count)
            return true;
    }
    return false;
}

static bool is_gs_base_instruction(const struct place *place)
{
    const unsigned char *at = place->code + place->at;
    size_t prefix = place->at > 1 && (at[-1] & 0xf0) == 0x40 ? 2 : 1;
    return at[0] == 0x0f && at[1] == 0xae && (at[2] & 0xe8) == 0xc8 && place->at >= prefix &&
           *(at - prefix) == 0xf3 && !is_near(place, 0, 3, 0x0f1f8070636321, 7);
}

/* The number of arch_prctl, beside ARCH_SET_GS. */
static bool is_gs_base_call(const struct place *place)
{
    return is_near(place, 0, 0, 0x9e000000, 4) &&
           is_near(place, NEARBY_BYTES, NEARBY_BYTES, 0x01100000, 4);
}

/* A system call, after the number of clone, fork or clone3 has gone into eax or rax. */
static bool is_bare_clone(const struct place *place)
{
    return is_near(place, 0, 0, 0x0f05, 2) && (is_near(place, NEARBY_BYTES, 0, 0xb838000000, 5) ||
                                               is_near(place, NEARBY_BYTES, 0, 0xb839000000, 5) ||
                                               is_near(place, NEARBY_BYTES, 0, 0xb8b3010000, 5) ||
                                               is_near(place, NEARBY_BYTES, 0, 0xc7c038000000, 6));
}

bool pcc_code_is_hazardous(const unsigned char *code, size_t size, bool or_clones)
{
    for (size_t start = 0; start < size; start += 8) {
        const unsigned char *at = code + start;
        uint64_t pairs = EACH_BYTE(0x80);
        if (start + WINDOW <= size)
            pairs = find_pairs(at, 0x0f, 0xae, 0) | find_pairs(at, 0x0f, 0x05, 0) |
                    find_pairs(at, 0x9e, 0, 0);
        for (; pairs; pairs &= pairs - 1) {
            struct place place = {code, size, start + (size_t)__builtin_ctzll(pairs) / 8};
            if (place.at + 3 <= size &&
                (is_gs_base_instruction(&place) || is_gs_base_call(&place) ||
                 (or_clones && is_bare_clone(&place))))
                return true;
        }
    }
    return false;
}
