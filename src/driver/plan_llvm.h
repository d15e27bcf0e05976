/* Shared by the two halves of the plan for clang: plan_llvm.c and plan_llvm_link.c. */
#ifndef DRIVER_PLAN_LLVM_H
#define DRIVER_PLAN_LLVM_H

#include "driver/plan.h"

#define RELOCATION "runtime-counter-relocation"

/* The LLVM options, each NAME or NAME=VALUE, that keep a loop's counts up to date in memory. */
struct list plan_llvm_loop_options(const struct facts *facts);

/* Why this link cannot give the counters pages of their own, or NULL. */
const char *plan_llvm_isolation_fault(const struct facts *facts);

/* Before clang 19, a driver that sees an instrumentation flag makes every MSVC object ask for
 * LLVM's runtime, and no option stops that. So it must not see one. */
bool plan_llvm_hides_flags(const struct facts *facts, const struct plan *plan);

/* Makes an MSVC object bring the runtime in, as build systems run the linker themselves. */
void plan_llvm_embed_runtime(const struct facts *facts, struct plan *plan);

void plan_llvm_link(const struct facts *facts, struct plan *plan);

#endif
