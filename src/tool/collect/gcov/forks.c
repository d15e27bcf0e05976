#include "tool/collect/gcov/forks.h"

#include "base/arena.h"
#include "format/hash.h"
#include "tool/model/demangle.h"
#include "tool/source/expressions.h"

_Static_assert(+OUTCOME_FALSE == +TERM_FALSE && +OUTCOME_TRUE == +TERM_TRUE,
               "one spelling serves both");

/* A call that may throw has two branches: one for the exception, and beside it one for the return.
 * Returns how many that makes. */
static size_t mark_returns(struct branch *branches, size_t count)
{
    size_t marked = 0;
    for (size_t i = 0; i < count; i++) {
        if (!branches[i].is_throw)
            continue;
        if (i && !branches[i - 1].is_throw)
            branches[i - 1].is_throw = true;
        else if (i + 1 < count && !branches[i + 1].is_throw)
            branches[++i].is_throw = true;
    }
    for (size_t i = 0; i < count; i++)
        marked += branches[i].is_throw;
    return marked;
}

static uint64_t hash_of_owner(const struct fork_context *unit, const struct solved_function *owner,
                              uint32_t line)
{
    /* An #if may choose a function's first line, which matters only where others start too. */
    if (!owner || line != owner->noted->first_line)
        return hash_number(unit->producer, 0);
    const struct noted_function *noted = owner->noted;
    if (owner->graph.by_clang)
        return hash_number(unit->producer, noted->first_line);
    uint64_t hash =
        hash_number(unit->producer, (uint64_t)noted->first_line << 32 | noted->first_column);
    if (!is_in_macro(owner))
        return hash;
    struct bytes definition = text_bytes(demangle_definition(noted->name));
    return hash_bytes(hash, definition.data, definition.size);
}

struct branch_origin {
    const struct solved_function *function;
    uint32_t arc;
};

/* The places are in the order of their blocks. */
static const struct block_line *first_place_of(const struct flow_graph *graph, uint32_t block)
{
    size_t low = 0;
    for (size_t high = graph->places.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (graph->places.items[middle].block < block)
            low = middle + 1;
        else
            high = middle;
    }
    return graph->places.items + low;
}

/* Sets the lowest and the highest line of a block, or leaves both alone. */
static void find_lines(const struct flow_graph *graph, uint32_t block, uint32_t *first,
                       uint32_t *last)
{
    const struct block_line *end = graph->places.items + graph->places.count;
    for (const struct block_line *place = first_place_of(graph, block);
         place < end && place->block == block; place++) {
        if (!*first || place->line < *first)
            *first = place->line;
        if (place->line > *last)
            *last = place->line;
    }
}

static void find_target(struct branch *branch, const struct flow_graph *graph, uint32_t arc)
{
    find_lines(graph, graph->graph.arcs[arc].to, &branch->target, &branch->last_target);
}

/* The line that gcov gives a decision, which is that of its first block. */
static uint32_t line_of_decision(const struct solved_function *function, uint32_t block)
{
    uint32_t last = 0;
    find_lines(&function->graph, block, &(uint32_t){0}, &last);
    return last >= function->noted->first_line && last <= function->noted->last_line &&
                   last <= SOURCE_LAST_LINE
               ? last
               : 0;
}

/* The instances of a template, and units that inline differently, may number their blocks apart. */
static uint64_t key_of_decision(const struct fork_context *unit,
                                const struct solved_function *function,
                                const struct noted_decision *decision)
{
    uint32_t line = line_of_decision(function, decision->block);
    uint64_t ordinal = 0;
    for (const struct noted_decision *other = decision;
         other > function->decisions.items && line_of_decision(function, other[-1].block) == line;
         other--)
        ordinal++;
    return hash_number(hash_of_owner(unit, function, line),
                       ordinal << 32 | decision->condition_count);
}

/* Takes two branches in a row, which may be those of one block. */
static void add_term(const struct fork_context *unit, struct source *source,
                     const struct branch pair[2], const struct branch_origin origins[2])
{
    const struct solved_function *function = origins->function;
    const struct arc *arcs = function->graph.graph.arcs;
    const struct block_term *named = &function->terms[arcs[origins->arc].from];
    if (arcs[origins[0].arc].from != arcs[origins[1].arc].from || !named->text ||
        pair[0].fork != pair[1].fork)
        return;
    bool is_second_true = origins[1].arc == named->true_arc;
    struct term term = {.line = pair->line,
                        .fork = pair->fork,
                        .ways = {pair[!is_second_true].index, pair[is_second_true].index},
                        .place = named->place,
                        .text = named->text,
                        .index = named->index,
                        .next = {named->next[0], named->next[1]},
                        .is_negated = named->is_negated};
    for (const struct noted_decision *decision = function->decisions.items;
         decision < function->decisions.items + function->decisions.count; decision++) {
        if (decision->block == named->first_block && decision->condition_count == named->count) {
            term.decision_place = PLACE_AT(line_of_decision(function, decision->block), 0);
            term.decision = key_of_decision(unit, function, decision);
        }
    }
    source_add_term(source, term);
}

/* A line's branches have only their order to go by. So those of two instances are the same if they
 * are from one compiler, both optimised or neither, in one function, and just as many. */
void forks_add_branches(const struct fork_context *unit, const struct share *shares,
                        size_t share_count, const struct solved_function *owner)
{
    struct branches all = {0};
    struct branch_origin *origins = NULL;
    size_t origin_count = 0;
    for (const struct share *share = shares; share < shares + share_count; share++) {
        const struct flow_graph *graph = &share->function->graph;
        size_t count;
        const uint32_t *arcs = flow_graph_branches(graph, share->line, &count);
        for (size_t i = 0; i < count; i++) {
            *ARENA_PUSH(origins, origin_count) = (struct branch_origin){share->function, arcs[i]};
            *ARENA_PUSH(all.items, all.count) =
                (struct branch){.count = (uint64_t)share->function->corrected.flow[arcs[i]],
                                .line = share->line->line,
                                .is_throw = flow_graph_is_throw(graph, arcs[i])};
            find_target(&all.items[all.count - 1], graph, arcs[i]);
        }
    }
    size_t throws = mark_returns(all.items, all.count);
    uint64_t hash = all.count ? hash_of_owner(unit, owner, shares->line->line) : 0;
    if (unit->is_optimised)
        hash = hash_number(hash, 1);
    uint32_t indexes[2] = {0};
    for (uint32_t i = 0; i < all.count; i++) {
        struct branch branch = all.items[i];
        struct adjustment which = {.file = shares->line->file,
                                   .line = branch.line,
                                   .branch = i,
                                   .branch_count = (uint32_t)all.count};
        branch.count = (uint64_t)flow_adjust(unit->corrections, which, (int64_t)branch.count);
        branch.fork = (uint64_t)branch.is_throw << 63 |
                      hash_number(hash, branch.is_throw ? throws : all.count - throws) >> 1;
        branch.index = indexes[branch.is_throw]++;
        source_add_branch(shares->source, all.items[i] = branch);
        if (i && origins[i].function->terms && origins[i].function == origins[i - 1].function)
            add_term(unit, shares->source, &all.items[i - 1], &origins[i - 1]);
    }
}

void forks_add_conditions(const struct fork_context *unit, const struct solved_function *function)
{
    for (const struct noted_decision *decision = function->decisions.items;
         decision < function->decisions.items + function->decisions.count; decision++) {
        struct condition condition = {.line = line_of_decision(function, decision->block),
                                      .decision = key_of_decision(unit, function, decision),
                                      .is_by_values = true};
        for (; condition.line && condition.index < decision->condition_count; condition.index++) {
            condition.count = (decision->if_true >> condition.index & 1) * DECIDES_IF_TRUE +
                              (decision->if_false >> condition.index & 1) * DECIDES_IF_FALSE;
            source_add_condition(function->source, condition);
        }
    }
}
