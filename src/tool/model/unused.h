/* Functions of C and C++ that are in no compiler's data, since nothing uses them: templates, and
 * with gcov's format, inline functions too. rustc leaves out those whose body an attribute's macro
 * has made. */
#ifndef TOOL_MODEL_UNUSED_H
#define TOOL_MODEL_UNUSED_H

#include "tool/model/includes.h"
#include "tool/source/source_lines.h"

struct unused {
    struct functions functions; /* in the arena, as are their names */
    struct list headers;        /* the paths of the project's that the source is sure to include */
};

/* Takes a settled source, and the same file in the other coverage or NULL. */
struct unused unused_find(struct includes *includes, const struct source *source,
                          const struct source *twin, const struct source_lines *text);

/* Such a function may have run if it is Rust's, or if gcc has inlined it before it had counters. */
void unused_doubt(struct source *source, struct functions functions, enum doubt_reason reason);

#endif
