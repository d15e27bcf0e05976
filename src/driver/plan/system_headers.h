/* A .gcno does not say which files gcc took for system headers. So the folders that a command
 * names as such get a mark in their paths there, which changes nothing for gcov. */
#ifndef DRIVER_PLAN_SYSTEM_HEADERS_H
#define DRIVER_PLAN_SYSTEM_HEADERS_H

#include "driver/plan/plan.h"

void system_headers_mark(const struct facts *facts, struct plan *plan);

/* CMake makes system headers of all that it precompiles, and clang would give the project's own no
 * counters. So such a command has all headers mapped, and the real system folders marked. */
void system_headers_keep_precompiled(const struct facts *facts, struct plan *plan);

#endif
