/* clang has no counter for what follows a co_await, and takes each to be resumed. That is proved
 * only as far as coroutines have come to their ends, where each calls its final_suspend. */
#ifndef TOOL_COLLECT_LLVM_COROUTINES_H
#define TOOL_COLLECT_LLVM_COROUTINES_H

#include "tool/model/source.h"
#include "tool/read/covmap/mapped_file.h"

/* Those of one module, on the heap. Starts zeroed. */
struct coroutines {
    struct coroutine {
        struct source *source;
        struct doubt after_first_wait; /* its count is how often the coroutine has started */
        uint32_t first_line;
    } *items;
    size_t count;
    uint64_t ends;
    bool has_eager, has_lazy; /* a lazy one may wait before its first statement */
};

/* For each function that has run. `source` is NULL if it is not wanted. */
void coroutines_meet(struct coroutines *coroutines, const char *name, struct source *source,
                     const struct mapped_file *main, const struct source_lines *text);

/* Adds the doubts to their sources, and frees them. */
void coroutines_commit(struct coroutines *coroutines);

#endif
