/* The lines, branches and functions that options exclude, as gcovr's of the same names do. */
#ifndef TOOL_MODEL_EXCLUSIONS_H
#define TOOL_MODEL_EXCLUSIONS_H

#include "tool/system/patterns.h"

struct patterns {
    const struct pattern **items;
    size_t count;
};

struct exclusions {
    struct patterns lines, branches, functions;
    struct list function_names;
};

/* A function is given by its name, or by an expression between slashes. */
struct exclusions exclusions_make(struct list lines, struct list branches, struct list functions);
bool exclusions_are_given(const struct exclusions *exclusions);
bool exclusions_have_function(const struct exclusions *exclusions, const char *name);
bool patterns_match(struct patterns patterns, const char *text);

#endif
