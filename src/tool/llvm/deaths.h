/* The record's rows for LLVM's data: where calls were left unfinished. A group belongs to a
 * module's signature and to the process that made a segment, so it fits no other build and no later
 * file. */
#ifndef TOOL_LLVM_DEATHS_H
#define TOOL_LLVM_DEATHS_H

#include "tool/data/format.h"
#include "tool/llvm/modules.h"
#include "tool/llvm/unfinished.h"

/* The stops of one module, sorted by source and place. */
struct stops {
    struct stop *items;
    size_t count;
    uint64_t explained;   /* abrupt runs, if every stop can be applied */
    uint64_t unexplained; /* calls without a line, in functions that have counters */
};

/* Also lists the module's deaths in the report. */
struct stops stops_read(struct report_data *report, const struct module *module, const char *binary,
                        struct names names);

#endif
