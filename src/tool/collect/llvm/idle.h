/* Adds the code that was built and is in no module that ran. */
#ifndef TOOL_COLLECT_LLVM_IDLE_H
#define TOOL_COLLECT_LLVM_IDLE_H

#include "tool/collect/collect.h"
#include "tool/store/llvm/artefacts.h"

/* What is in the report already, as sets on the heap. Starts zeroed. */
struct known_code {
    struct map units, names;
};

/* Not for a build that has an earlier text of some source, which must not hide a later one. */
void known_code_add(struct known_code *known, const struct mapping *mapping);
void known_code_free(struct known_code *known);

void idle_add(struct report_data *report, struct artefacts *artefacts, struct list binaries,
              struct known_code *known);

#endif
