/* Finds the functions that a source of C, C++ or Rust defines outside all others. One that lies
 * within a macro is left out. */
#ifndef TOOL_SOURCE_DEFINITIONS_H
#define TOOL_SOURCE_DEFINITIONS_H

#include "tool/source/source_lines.h"

struct definition {
    const char *name;
    uint64_t head;             /* the place of the declaration's first word */
    uint64_t start, body, end; /* the places of its name and its two braces */
    bool
        may_lack_counters; /* though it runs: it refuses them, or it is not sure to be a function */
    bool is_lambda;        /* it initialises a variable, and has that name */
    bool is_rewritten;     /* in every build of Rust, by the macro of an attribute */
};

struct definitions {
    struct definition *items;
    size_t count;
};

/* `is_skipped` has a flag for each line, or is NULL. The results are in the arena. */
struct definitions definitions_find(const struct source_lines *text, const bool *is_skipped);

/* Those of a class of C++ that starts the line, if one does. `last` then gets its last line. */
struct definitions definitions_find_methods(const struct source_lines *text, const bool *is_skipped,
                                            uint32_t line, uint32_t *last);

/* A lambda of C++ that starts on the line, and that is generic or initialises a variable, and is
 * not called at once. The compilers leave one out if nothing calls it. */
bool definitions_find_lambda(const struct source_lines *text, uint32_t line,
                             struct definition *lambda);

#endif
