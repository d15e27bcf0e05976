#include "tool/death/correct/rust_await.h"

#include "base/arena.h"
#include "tool/source/brackets.h"

#include <string.h>

/* NULL if the code that runs when the value has come has no region before the next fork. */
static const struct region_block *block_after(const struct region_graph *graph,
                                              const struct source_lines *text, uint64_t place)
{
    const struct region_block *first = NULL;
    uint64_t limit = place;
    word_take(text, &limit, UINT64_MAX);
    for (const char *word; *(word = word_take(text, &limit, UINT64_MAX));)
        if (text_matches_any(word, "await for while loop") || strchr("{}?&|", *word))
            break;
    for (const struct region_block *block = graph->blocks; block < graph->blocks + graph->count;
         block++)
        if (block->order > place && block->order < limit - 1 &&
            (!first || block->order < first->order))
            first = block;
    return first;
}

/* Every block that has the polls has those that had to wait too, with the other sign. */
static bool has_opposite(const struct region_graph *graph, size_t counter)
{
    for (size_t other = 0; other < graph->counter_count; other++) {
        bool is_opposite = true;
        bool is_used = false;
        for (size_t i = 0; i < graph->count && is_opposite; i++) {
            is_opposite = graph->blocks[i].weights[other] == -graph->blocks[i].weights[counter];
            is_used |= graph->blocks[i].weights[counter] != 0;
        }
        if (is_opposite && is_used)
            return true;
    }
    return false;
}

bool rust_await_find_excess(const struct region_graph *graph, const struct source_lines *text,
                            uint64_t place, uint64_t *counters)
{
    const struct region_block *after = block_after(graph, text, place);
    for (size_t i = 0; i < graph->counter_count; i++) {
        if ((after && after->weights[i] <= 0) || !has_opposite(graph, i))
            continue;
        counters[i] = after != NULL;
        return after != NULL;
    }
    return true;
}

bool rust_await_is_within(const struct source_lines *text, uint64_t start, uint64_t end)
{
    for (const char *word; *(word = word_take(text, &start, end));)
        if (text_equal(word, "await"))
            return true;
    return false;
}

/* A round starts no later than the first block of the body, and ends within the loop. */
bool rust_await_is_round(const struct region_graph *graph, struct rust_loops loops,
                         const struct cycle *cycle, uint64_t place)
{
    for (const struct rust_loop *loop = loops.items; loop < loops.items + loops.count; loop++) {
        bool is_round = loop->head > graph->passed_await && loop->head <= cycle->start &&
                        loop->head <= place && place <= loop->close;
        for (const struct region_block *block = graph->blocks;
             block < graph->blocks + graph->count && is_round; block++)
            is_round = block->order > loop->close
                           ? !cycle_visits(graph, block, cycle->counters)
                           : block->order <= loop->open || block->order >= cycle->start;
        if (is_round)
            return true;
    }
    return false;
}

bool rust_await_hides_way(const struct source_lines *text, uint64_t start, uint64_t end,
                          uint64_t place)
{
    if (text_equal(word_take(text, &(uint64_t){place}, end), "await") ||
        !rust_await_is_within(text, start, end))
        return false;
    struct rust_loops loops = rust_loops_find(text, start, end);
    uint64_t passed = rust_await_last_passed(text, start, place);
    for (const struct rust_loop *loop = loops.items; loop < loops.items + loops.count; loop++)
        if (passed < loop->head && loop->head <= place && place <= loop->close)
            return true;
    return false;
}

uint64_t rust_await_last_passed(const struct source_lines *text, uint64_t start, uint64_t place)
{
    uint64_t *outer = NULL;
    size_t depth = 0;
    uint64_t passed = 0;
    bool may_be_skipped = false;
    for (const char *word, *last = ""; *(word = word_take(text, &start, place)); last = word) {
        if (*word == '{')
            *ARENA_PUSH(outer, depth) = passed;
        else if (*word == '}' && depth)
            passed = outer[--depth];
        else if (text_equal(word, "await") && !may_be_skipped)
            passed = start;
        may_be_skipped = (may_be_skipped && !strchr(";{", *word)) || text_equal(word, "else") ||
                         text_matches_any(text_format("%s%s", last, word), "&& || =>");
    }
    return passed;
}
