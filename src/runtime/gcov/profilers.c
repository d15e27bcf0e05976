/* gcc's code calls these to count values. libgcov's own keep lists in memory that a kill loses. */
#include "format/gcda.h"

struct indirect_call {
    void *callee;
    uint64_t *counters;
};

void __gcov_topn_values_profiler(uint64_t *counters, int64_t value);
void __gcov_topn_values_profiler_atomic(uint64_t *counters, int64_t value);
void __gcov_indirect_call_profiler_v4(int64_t value, void *function);
void __gcov_indirect_call_profiler_v4_atomic(int64_t value, void *function);

/* The caller sets this, and the callee names itself. Each module has its own, so that a library
 * with libgcov never meets our sites. */
#ifndef _WIN32
__thread
#endif
    struct indirect_call __gcov_indirect_call;

/* NOLINTNEXTLINE(readability-non-const-parameter): as gcc declares it */
void __gcov_topn_values_profiler(uint64_t *counters, int64_t value)
{
    struct site *site = (struct site *)(uintptr_t)counters[2];
    if (!site)
        return;
    site->total++;
    site_add(site, value, 1);
}

/* Two threads may each take a slot for the same value. Folding joins them. */
void __gcov_topn_values_profiler_atomic(uint64_t *counters, int64_t value)
{
#ifdef __GCC_HAVE_SYNC_COMPARE_AND_SWAP_8
    struct site *site = (struct site *)(uintptr_t)counters[2];
    if (!site)
        return;
    __atomic_fetch_add(&site->total, 1, __ATOMIC_RELAXED);
    int64_t used = __atomic_load_n(&site->used, __ATOMIC_RELAXED);
    for (int64_t i = 0; i < used && i < SITE_VALUES; i++) {
        if (__atomic_load_n(&site->slots[i].count, __ATOMIC_ACQUIRE) &&
            site->slots[i].value == value) {
            __atomic_fetch_add(&site->slots[i].count, 1, __ATOMIC_RELAXED);
            return;
        }
    }
    int64_t slot = used < SITE_VALUES ? __atomic_fetch_add(&site->used, 1, __ATOMIC_RELAXED) : used;
    if (slot >= SITE_VALUES) {
        site_add(site, value, 1);
        return;
    }
    site->slots[slot].value = value;
    __atomic_fetch_add(&site->slots[slot].count, 1, __ATOMIC_RELEASE);
#else
    __gcov_topn_values_profiler(counters, value);
#endif
}

static uint64_t *take_call(void *function)
{
    struct indirect_call *call = &__gcov_indirect_call;
    uint64_t *counters = call->callee == function ? call->counters : NULL;
    call->callee = NULL;
    return counters;
}

void __gcov_indirect_call_profiler_v4(int64_t value, void *function)
{
    uint64_t *counters = take_call(function);
    if (counters)
        __gcov_topn_values_profiler(counters, value);
}

void __gcov_indirect_call_profiler_v4_atomic(int64_t value, void *function)
{
    uint64_t *counters = take_call(function);
    if (counters)
        __gcov_topn_values_profiler_atomic(counters, value);
}
