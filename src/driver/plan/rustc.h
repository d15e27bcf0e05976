/* rustc instruments: what is added to its command. link_rust.c plans the link that follows. */
#ifndef DRIVER_PLAN_RUSTC_H
#define DRIVER_PLAN_RUSTC_H

#include "driver/command/rustc.h"
#include "driver/plan/plan.h"

/* `variable` is what PROFCC_CONTINUOUS says. */
enum demand rust_demand(const struct rust_job *job, enum choice variable);

/* `facts` has rustc for its compiler, and no job. The plan's link flags are rustc's too: they make
 * profcc its linker. */
struct plan rust_plan(const struct facts *facts, const struct rust_job *job);

#endif
