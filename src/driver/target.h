#ifndef DRIVER_TARGET_H
#define DRIVER_TARGET_H

#include "driver/plan.h"

/* Probes the compiler, and fills in the normal triple and as much of its row as planning uses.
 * A failure is fatal. */
void target_learn(struct facts *facts);

#endif
