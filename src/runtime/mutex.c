#include "runtime/mutex.h"

enum {
    QUICK_TRIES = 200,
    LONGEST_WAIT_MILLISECONDS = 30000
};

/* ThreadSanitizer sees our calls of the C library but not this mutex. To tell it of the mutex would
 * hide races of the program's, so it is told to look away. */
#ifdef __ELF__
void __tsan_ignore_thread_begin(void) __attribute__((weak, visibility("default")));
void __tsan_ignore_thread_end(void) __attribute__((weak, visibility("default")));
#endif

static void hide_from_sanitizer(bool hidden)
{
#ifdef __ELF__
    if (__tsan_ignore_thread_begin && __tsan_ignore_thread_end)
        (hidden ? __tsan_ignore_thread_begin : __tsan_ignore_thread_end)();
#else
    (void)hidden;
#endif
}

bool pcc_take_turn(struct pcc_turn *turn, uint32_t *mutex, bool filtered)
{
    turn->saved = pcc_enter();
    hide_from_sanitizer(true);
    turn->mutex = NULL;
    turn->blocked = !filtered;
    if (turn->blocked)
        pcc_block_signals(&turn->signals);
    uint32_t self = filtered ? UINT32_MAX : pcc_process_id();
    for (int tries = 0; tries < QUICK_TRIES + LONGEST_WAIT_MILLISECONDS; tries++) {
        uint32_t holder = __atomic_load_n(mutex, __ATOMIC_RELAXED);
        if (holder != self && __atomic_compare_exchange_n(mutex, &holder, self, false,
                                                          __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) {
            turn->mutex = mutex;
            return true;
        }
        if (filtered)
            break;
        if (tries < QUICK_TRIES)
            pcc_yield();
        else
            pcc_sleep(1);
    }
    return false;
}

void pcc_end_turn(const struct pcc_turn *turn)
{
    if (turn->mutex)
        __atomic_store_n(turn->mutex, 0, __ATOMIC_RELEASE);
    if (turn->blocked)
        pcc_restore_signals(&turn->signals);
    hide_from_sanitizer(false);
    pcc_leave(turn->saved);
}
