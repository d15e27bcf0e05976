#include "runtime/mutex.h"

enum {
    QUICK_TRIES = 200,
    LONGEST_WAIT_MILLISECONDS = 30000
};

bool pcc_take_turn(struct pcc_turn *turn, uint32_t *mutex, bool filtered)
{
    turn->saved = pcc_enter();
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
    pcc_leave(turn->saved);
}
