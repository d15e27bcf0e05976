/* A finished source's conditions, each with its name, its counts, and the test that it lacks. */
#ifndef TOOL_MODEL_CONDITIONS_H
#define TOOL_MODEL_CONDITIONS_H

#include "tool/model/source.h"

struct named_condition {
    uint32_t line;
    const struct term *term;
    const struct branch *ways[2];      /* for false and true; NULL for one that cannot be taken */
    const struct condition *condition; /* NULL without MC/DC */
    const char *needs; /* the values that a further test has to give, or NULL if none is needed */
};

struct named_conditions {
    struct named_condition *items;
    size_t count;
};

/* In the order of the text, and in the arena. Branches that have no name are not among them. */
struct named_conditions conditions_list(const struct source *source);

static inline uint64_t condition_count(const struct named_condition *named, bool value)
{
    return named->ways[value] ? named->ways[value]->count : 0;
}

#endif
