/* What the target table says of a compiler's target. */
#ifndef DRIVER_TARGET_TARGET_H
#define DRIVER_TARGET_TARGET_H

#include "driver/target/probe.h"
#include "driver/target/triple.h"

struct target {
    struct triple triple;
    const struct row *row;
};

/* Probes a C compiler. The result has the normal triple, and as much of the row as planning uses.
 * A failure is fatal. */
struct target target_learn(struct compiler *compiler);

#endif
