/* Counts the profiles of Rust programs that no longer exist, as those of documentation tests do
 * not. A name of rustc's is that of one function in all the world, so any file that has it will do.
 */
#ifndef TOOL_COLLECT_LLVM_ORPHANS_H
#define TOOL_COLLECT_LLVM_ORPHANS_H

#include "tool/collect/collect.h"
#include "tool/store/llvm/artefacts.h"
#include "tool/store/llvm/modules.h"

/* Whether rustc's own runtime wrote it. Its records have to fit its counters and its names. */
bool orphan_may_be(const struct module *module, struct names names);

/* A module with counts that no file has a mapping for is skipped. */
void orphans_add(struct report_data *report, struct artefacts *artefacts,
                 const struct module *const *orphans, size_t count);

#endif
