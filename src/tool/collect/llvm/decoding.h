/* What it takes to count a module, and is the same for all of its runs. */
#ifndef TOOL_COLLECT_LLVM_DECODING_H
#define TOOL_COLLECT_LLVM_DECODING_H

#include "tool/collect/collect.h"
#include "tool/collect/llvm/pairing.h"
#include "tool/store/llvm/modules.h"

/* In the arena, but for its file and its build. */
struct decoded {
    const char *binary;
    const char *problem; /* why it cannot be counted, or NULL */
    struct bytes file;
    struct mapping mapping;
    struct names names;
    struct pairs pairs; /* for only the hits, those that the selection can use */
    struct build build;
    struct list lost;         /* the names of functions whose mappings are */
    const char *removed_main; /* the source that has its entry, if that has been removed */
    bool is_library;
    struct decoded *next; /* among those that are kept */
};

/* A binary that cannot be read is fatal. */
struct decoded *decoded_open(struct report_data *report, const struct module *module,
                             const char *binary, struct artefacts *artefacts);
void decoded_close(struct decoded *decoded);

#endif
