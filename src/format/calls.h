/* The table in which the runtime records the calls that were left, and those that returned twice.
 * It is a hash table that any thread may add to at any time, even in a signal handler. */
#ifndef FORMAT_CALLS_H
#define FORMAT_CALLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum call_kind {
    CALL_LEFT,    /* the address is a return address, as for the last two kinds */
    CALL_RUNNING, /* a signal interrupted the instruction at the address */
    CALL_LANDED,  /* left by an exception, for a clean-up or a handler in the same frame */
    CALL_CAUGHT,  /* a handler starts, so the functions that it is inlined into go on */
    CALL_KIND_BITS = 2,
    CALL_OWNER_SHIFT = 40 /* in a journal, the bits from here on say whose call it is */
};

/* Slot 0 has no key, and counts the calls for which there was no room, without their signs. */
struct call_slot {
    _Alignas(8) uint64_t key; /* the address in the module's file, above the kind; 0 while free */
    _Alignas(8) int64_t count;
};

enum {
    MOST_CALL_PROBES = 64
};

static inline uint64_t call_key(uint64_t address, enum call_kind kind)
{
    return address << CALL_KIND_BITS | kind;
}

static inline uint64_t call_without_owner(uint64_t key)
{
    return key & ((UINT64_C(1) << CALL_OWNER_SHIFT) - 1);
}

static inline struct call_slot *call_table_probe(struct call_slot *slots, size_t slot_count,
                                                 uint64_t key, size_t probe)
{
    size_t first = (size_t)(call_without_owner(key) * 0x9e3779b97f4a7c15U >> 40);
    return &slots[1 + (first + probe) % (slot_count - 1)];
}

#ifdef __GCC_HAVE_SYNC_COMPARE_AND_SWAP_8

static inline bool call_table_has(struct call_slot *slots, size_t slot_count, uint64_t key)
{
    uint64_t found = 1;
    for (size_t probe = 0; found && probe < MOST_CALL_PROBES; probe++) {
        found = __atomic_load_n(&call_table_probe(slots, slot_count, key, probe)->key,
                                __ATOMIC_RELAXED);
        if (!call_without_owner(found ^ key))
            return true;
    }
    return false;
}

static inline void call_table_add(struct call_slot *slots, size_t slot_count, uint64_t key,
                                  int64_t count)
{
    for (size_t probe = 0; key && probe < MOST_CALL_PROBES; probe++) {
        struct call_slot *slot = call_table_probe(slots, slot_count, key, probe);
        uint64_t found = __atomic_load_n(&slot->key, __ATOMIC_RELAXED);
        if ((!found && __atomic_compare_exchange_n(&slot->key, &found, key, false, __ATOMIC_RELAXED,
                                                   __ATOMIC_RELAXED)) ||
            !call_without_owner(found ^ key)) {
            __atomic_fetch_add(&slot->count, count, __ATOMIC_RELAXED);
            return;
        }
    }
    __atomic_fetch_add(&slots->count, count < 0 ? -count : count, __ATOMIC_RELAXED);
}

#endif

#endif
