/* Makes the files that a plan names: the runtime, compiled from its embedded source by the user's
 * compiler for the user's target, and linker scripts. Both are kept in the cache. */
#ifndef DRIVER_TOOLCHAIN_TOOLCHAIN_H
#define DRIVER_TOOLCHAIN_TOOLCHAIN_H

#include "driver/plan/plan.h"

extern const struct toolchain real_toolchain;

#endif
