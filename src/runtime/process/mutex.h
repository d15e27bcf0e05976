/* Takes turns between threads. The holder's signals are blocked, so a handler never waits for the
 * code that it interrupted. A mutex is zero when free, and one that was held at a fork is free in
 * the child. */
#ifndef RUNTIME_PROCESS_MUTEX_H
#define RUNTIME_PROCESS_MUTEX_H

#include "os/os.h"

/* Keeps errno too. */
struct pcc_turn {
    uint32_t *mutex;
    struct pcc_signal_mask signals;
    bool blocked;
    int saved;
};

/* False if the holder has been stuck for seconds. Call pcc_end_turn either way. With `filtered`, it
 * makes no system call, and so gives up at once. */
bool pcc_take_turn(struct pcc_turn *turn, uint32_t *mutex, bool filtered);
void pcc_end_turn(const struct pcc_turn *turn);

#endif
