/* How the threads of clang's code count. */
#ifndef DRIVER_PLAN_LLVM_THREADS_H
#define DRIVER_PLAN_LLVM_THREADS_H

#include "driver/plan/plan.h"

/* Call once the mechanism and the runtime are chosen. */
void llvm_threads_choose(const struct facts *facts, struct plan *plan);

/* Whether it is by a bias that each thread is to count apart. */
bool llvm_threads_have_biases(const struct plan *plan);

void llvm_threads_compile(const struct facts *facts, struct plan *plan);

/* For an ELF link with profcc's runtime, before that is added. */
void llvm_threads_link(const struct facts *facts, struct plan *plan);

#endif
