/* Decides what to add to a command. The real run, --dry-run and --explain all plan here. */
#ifndef DRIVER_PLAN_MAKE_H
#define DRIVER_PLAN_MAKE_H

#include "driver/plan/plan.h"

/* `variable` is PROFCC_CONTINUOUS. DEMAND_INPUTS here means that the inputs are worth a look. */
enum demand plan_demand(const struct job *job, enum choice variable);

/* The flags that a command with -fprofile-use needs, for a profile from a continuous build. */
struct list plan_profile_use(const struct facts *facts);

/* Edits `command`, unless the mechanism comes out as MECHANISM_NONE. */
struct plan plan_make(const struct facts *facts, struct command *command);

#endif
