/* The loops in a Rust function's text. rustc gives some of their blocks a counter but no region. */
#ifndef TOOL_DEATH_CORRECT_RUST_LOOPS_H
#define TOOL_DEATH_CORRECT_RUST_LOOPS_H

#include "tool/source/source_lines.h"

struct rust_loop {
    uint64_t head, open, close; /* the end of its keyword, and the braces of its body */
    bool is_for;
    bool starts_block; /* so what comes before it has no region, unless it is a `for` */
};

/* In the order of the text, in the arena. */
struct rust_loops {
    struct rust_loop *items;
    size_t count;
};

struct rust_loops rust_loops_find(const struct source_lines *text, uint64_t start, uint64_t end);

#endif
