/* The part of the runtime that records the calls which are left. */
#ifndef DRIVER_PLAN_LINK_UNWIND_H
#define DRIVER_PLAN_LINK_UNWIND_H

#include "driver/plan/plan.h"

/* For a link with one of profcc's runtimes. It does nothing but for a program for x86-64 Linux. */
void link_unwind(const struct facts *facts, struct plan *plan);

#endif
