/* The calls that the runtime has recorded in a module's profiles, as places in its sources. */
#ifndef TOOL_COLLECT_LLVM_LEFT_CALLS_H
#define TOOL_COLLECT_LLVM_LEFT_CALLS_H

#include "tool/death/correct/corrections.h"
#include "tool/store/llvm/modules.h"

/* Adds them to those that the observer has seen. Returns how many have no known function. */
uint64_t left_calls_add(struct corrections *corrections, const struct module *module,
                        const char *binary);

#endif
