#include "tool/death/correct/rust_loops.h"

#include "base/arena.h"
#include "tool/source/brackets.h"

struct rust_loops rust_loops_find(const struct source_lines *text, uint64_t start, uint64_t end)
{
    struct rust_loops loops = {0};
    struct rust_loop next = {0};
    size_t *braces = NULL; /* for each that is open: 1 more than the index of its loop, or 0 */
    size_t depth = 0;
    bool awaits_body = false;
    bool follows_brace = false;
    uint64_t place = start;
    for (const char *word; *(word = word_take(text, &place, end));) {
        if (text_equal(word, "for") || text_equal(word, "while") || text_equal(word, "loop")) {
            next = (struct rust_loop){place, 0, end, *word == 'f', follows_brace};
            awaits_body = true;
        } else if (*word == '{') {
            next.open = place - 1;
            if (awaits_body)
                *ARENA_PUSH(loops.items, loops.count) = next;
            *ARENA_PUSH(braces, depth) = awaits_body ? loops.count : 0;
            awaits_body = false;
        } else if (*word == '}' && depth) {
            size_t loop = braces[--depth];
            if (loop && loops.items)
                loops.items[loop - 1].close = place - 1;
        }
        if (*word == '\'') /* a label */
            word_take(text, &place, end);
        else if (*word != ':')
            follows_brace = *word == '{' || *word == '}' || *word == '>';
    }
    return loops;
}
