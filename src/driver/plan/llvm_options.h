/* The options of LLVM's own (-mllvm) that compiles and LTO links both need. */
#ifndef DRIVER_PLAN_LLVM_OPTIONS_H
#define DRIVER_PLAN_LLVM_OPTIONS_H

#include "driver/plan/plan.h"

/* The options of the passes that make one call of two. */
#define MERGING_PASSES "enable-tail-merge hoist-common-insts sink-common-insts"

#define RELOCATION "runtime-counter-relocation"

bool llvm_option_is_off(const struct job *job, const char *name);

/* Leaves the command with one occurrence of an option, as clang 14 demands, and the user's own
 * value wins. `setting` is "" for the bare option, "=value" for one with a value, or NULL to leave
 * the command with none. */
void llvm_option_set(const struct facts *facts, struct plan *plan, const char *name,
                     const char *setting);

/* The options, each NAME or NAME=VALUE, that keep a loop's counts up to date in memory. */
struct list llvm_loop_options(const struct facts *facts);

/* Gives a compile those options. */
void llvm_keep_counts_in_memory(const struct facts *facts, struct plan *plan);

/* Gives a compile for coverage what it takes to tell the line of an address. */
void llvm_keep_lines(const struct facts *facts, struct plan *plan);

#endif
