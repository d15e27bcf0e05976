/* Links the runtime that writes LLVM's raw profiles, or leaves that to the toolchain. */
#ifndef DRIVER_PLAN_LINK_LLVM_H
#define DRIVER_PLAN_LINK_LLVM_H

#include "driver/plan/plan.h"

/* Why this link cannot give the counters pages of their own, or NULL. */
const char *link_llvm_isolation_fault(const struct facts *facts);

/* Before clang 19, a driver that sees an instrumentation flag makes every MSVC object ask for
 * LLVM's runtime, and no option stops that. So it must not see one. Later ones have an option, but
 * that would drop a sanitizer's library too. */
bool link_llvm_hides_flags(const struct facts *facts, const struct plan *plan);

/* Makes an MSVC object bring the runtime in, as build systems run the linker themselves. */
void link_llvm_embed_runtime(const struct facts *facts, struct plan *plan);

/* Gives a link that optimises the options which the compiles had. */
void link_llvm_lto(const struct facts *facts, struct plan *plan);

void link_llvm(const struct facts *facts, struct plan *plan);

#endif
