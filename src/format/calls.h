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
    CALL_KIND_BITS = 2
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

#ifdef __GCC_HAVE_SYNC_COMPARE_AND_SWAP_8

static inline void call_table_add(struct call_slot *slots, size_t slot_count, uint64_t key,
                                  int64_t count)
{
    size_t first = (size_t)(key * 0x9e3779b97f4a7c15U >> 40);
    for (size_t probe = 0; key && probe < MOST_CALL_PROBES; probe++) {
        struct call_slot *slot = &slots[1 + (first + probe) % (slot_count - 1)];
        uint64_t found = __atomic_load_n(&slot->key, __ATOMIC_RELAXED);
        if (found == key ||
            (!found && (__atomic_compare_exchange_n(&slot->key, &found, key, false,
                                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED) ||
                        found == key))) {
            __atomic_fetch_add(&slot->count, count, __ATOMIC_RELAXED);
            return;
        }
    }
    __atomic_fetch_add(&slots->count, count < 0 ? -count : count, __ATOMIC_RELAXED);
}

#endif

#endif
