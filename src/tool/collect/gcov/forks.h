/* Adds the branches and the conditions of a unit's functions to their sources. */
#ifndef TOOL_COLLECT_GCOV_FORKS_H
#define TOOL_COLLECT_GCOV_FORKS_H

#include "tool/collect/gcov/solved_function.h"

struct fork_context {
    unsigned producer;
    struct corrections *corrections;
    bool is_optimised; /* by gcc, which may then have turned any condition round */
};

/* Takes the shares of one line. `owner` is the function around it, or NULL. */
void forks_add_branches(const struct fork_context *unit, const struct share *shares,
                        size_t share_count, const struct solved_function *owner);

/* Those of gcc's condition coverage. */
void forks_add_conditions(const struct fork_context *unit, const struct solved_function *function);

#endif
