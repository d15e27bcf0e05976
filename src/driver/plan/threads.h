/* How threads count in code that has no bias for each of them, and what sees threads start. */
#ifndef DRIVER_PLAN_THREADS_H
#define DRIVER_PLAN_THREADS_H

#include "driver/plan/plan.h"

#define RUST_OBSTACLE "rustc cannot give each thread a bias"

/* Call once the mechanism and the runtime are chosen. Training for PGO need not be exact, so it
 * gets atomic counters only where they are free or `is_wanted`. `obstacle` is why the code has no
 * bias for each thread, or NULL if that kind of code never has one. */
void threads_choose(const struct facts *facts, struct plan *plan, bool is_wanted,
                    const char *obstacle);

/* Adds the flags for that choice. */
void threads_compile(const struct facts *facts, struct plan *plan);

/* For an ELF link with profcc's runtime. Chooses plan->proving. */
void threads_plan_proof(const struct facts *facts, struct plan *plan, bool has_direct_counters);

/* The recipe for the archive that sees threads start, for the kind of link. `format` is as
 * runtime/sources.txt names it. */
struct runtime_recipe threads_recipe(const struct facts *facts, const char *format);

/* Adds that archive to `flags`, and what the linker needs to know of it to the plan. */
void threads_link(const struct facts *facts, struct plan *plan, const struct runtime_recipe *recipe,
                  struct list *flags);

#endif
