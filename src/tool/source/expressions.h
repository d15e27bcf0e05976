/* Finds the decisions in a stretch of C or C++, and the conditions that each is made of. */
#ifndef TOOL_SOURCE_EXPRESSIONS_H
#define TOOL_SOURCE_EXPRESSIONS_H

#include "tool/source/source_lines.h"

enum {
    OUTCOME_FALSE = -1,
    OUTCOME_TRUE = -2
};

struct written_condition {
    uint64_t start, end;
    int next[2]; /* after false and after true: the index of a condition, or an outcome */
};

enum decision_use {
    DECIDES_IF,
    DECIDES_LOOP,
    DECIDES_CHOICE, /* of ?: */
    DECIDES_VALUE
};

struct written_decision {
    enum decision_use use;
    uint32_t first_line, last_line; /* with the keyword, or the rest of the expression, around it */
    struct written_condition *conditions; /* in the order of their evaluation */
    size_t count;
};

struct written_decisions {
    struct written_decision *items;
    size_t count;
};

/* In the arena, and in the order of the text. One within a condition of another is left out. */
struct written_decisions expressions_find_decisions(const struct source_lines *text,
                                                    uint32_t first_line, uint32_t last_line);

#endif
