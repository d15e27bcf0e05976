/* A member's initialiser in a class has no region, though each constructor runs it after counting
 * its entry. A call that is left there may have kept any of their bodies from running. */
#ifndef TOOL_DEATH_CORRECT_CONSTRUCTORS_H
#define TOOL_DEATH_CORRECT_CONSTRUCTORS_H

#include "tool/death/correct/regions.h"

/* Those of a module that have run. On the heap. */
struct constructors {
    struct constructor {
        const char *name;
        struct source *source;
        uint32_t first_line, last_line;
    } *items;
    size_t count;
};

/* Passes over any other function. The name has to last. */
void constructors_meet(struct constructors *constructors, struct constructor function);

/* For a call that is in no function. `text` is that of its source. */
void constructors_doubt(const struct constructors *constructors, const struct located_call *call,
                        const struct source_lines *text);

#endif
