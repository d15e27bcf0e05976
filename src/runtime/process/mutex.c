#include "runtime/process/mutex.h"

/* A mutex holds its process's id, above a bit that says that a thread may be asleep on it. */
enum {
    AWAITED = 1,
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

static bool replace(uint32_t *mutex, uint32_t old, uint32_t new)
{
    return __atomic_compare_exchange_n(mutex, &old, new, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

/* Waiters sleep in the kernel: hundreds that polled would keep the holder from running. */
static bool lock(uint32_t *mutex)
{
    uint32_t self = pcc_process_id() << 1;
    uint32_t wanted = self;
    for (unsigned waited = 0; waited < LONGEST_WAIT_MILLISECONDS;) {
        uint32_t holder = __atomic_load_n(mutex, __ATOMIC_RELAXED);
        if ((holder | AWAITED) != (self | AWAITED)) {
            if (replace(mutex, holder, wanted))
                return true;
        } else if (replace(mutex, holder, self | AWAITED)) {
            waited += pcc_await_wake(mutex, self | AWAITED);
            wanted = self | AWAITED;
        }
    }
    return false;
}

static bool lock_without_calls(uint32_t *mutex)
{
    uint32_t self = UINT32_MAX << 1;
    uint32_t holder = __atomic_load_n(mutex, __ATOMIC_RELAXED);
    return holder != self && replace(mutex, holder, self);
}

bool pcc_take_turn(struct pcc_turn *turn, uint32_t *mutex, bool filtered)
{
    turn->saved = pcc_enter();
    hide_from_sanitizer(true);
    turn->blocked = !filtered;
    if (turn->blocked)
        pcc_block_signals(&turn->signals);
    bool is_locked = filtered ? lock_without_calls(mutex) : lock(mutex);
    turn->mutex = is_locked ? mutex : NULL;
    return is_locked;
}

void pcc_end_turn(const struct pcc_turn *turn)
{
    if (turn->mutex && __atomic_exchange_n(turn->mutex, 0, __ATOMIC_RELEASE) & AWAITED &&
        turn->blocked)
        pcc_wake(turn->mutex);
    if (turn->blocked)
        pcc_restore_signals(&turn->signals);
    hide_from_sanitizer(false);
    pcc_leave(turn->saved);
}
