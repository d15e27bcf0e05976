/* Makes the files that a plan names: the runtime, compiled from its embedded source by the user's
 * compiler for the user's target, and linker scripts. Both are kept in the cache. */
#ifndef DRIVER_WORKSHOP_H
#define DRIVER_WORKSHOP_H

#include "driver/plan.h"

extern const struct workshop real_workshop;

#endif
