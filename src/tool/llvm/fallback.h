/* Coverage through llvm-profdata and llvm-cov, for a mapping that profcc cannot read itself. */
#ifndef TOOL_LLVM_FALLBACK_H
#define TOOL_LLVM_FALLBACK_H

#include "tool/llvm/modules.h"
#include "tool/model/coverage.h"

/* Takes the module's sums. False if its profiles had to be skipped. */
bool fallback_collect(struct coverage *coverage, struct inventory *data,
                      const struct module *module, const char *binary);

#endif
