/* Links the runtime that writes journals and .gcda files. */
#ifndef DRIVER_PLAN_LINK_GCOV_H
#define DRIVER_PLAN_LINK_GCOV_H

#include "driver/plan/plan.h"

/* False if the linker cannot give the counters pages of their own. */
bool link_gcov(const struct facts *facts, struct plan *plan);

#endif
