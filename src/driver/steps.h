/* The steps that a C compiler's command and rustc's have in common. */
#ifndef DRIVER_STEPS_H
#define DRIVER_STEPS_H

#include "driver/command/request.h"
#include "driver/plan/plan.h"

/* Fails if there is none, or if wrappers keep calling each other. */
const char *step_find_compiler(const struct request *request);

/* What PROFCC_CONTINUOUS says. */
enum choice step_read_variable(void);

/* Gives the plan's warning. A refusal is fatal where continuous mode was asked for by name. */
void step_report(const struct facts *facts, const struct plan *plan);

/* The launcher, the compiler and its arguments. */
struct list step_command(const struct request *request, const char *compiler,
                         struct list arguments);

/* The answer to --dry-run or --print-link-flags. */
void step_show(const struct request *request, const struct facts *facts, const struct plan *plan,
               struct list words);

#endif
