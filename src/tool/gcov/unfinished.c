#include "tool/gcov/unfinished.h"

#include "base/arena.h"

#include <string.h>

enum {
    PASSES = 3,
    NEGATIVE_COST = 4 /* beside 1 for a call that never returned, and is on no stack */
};

/* A flow has a count for each arc of the graph. */
struct work {
    struct graph graph;
    size_t arc_count; /* without the one that is added on trial */
    struct block_lines lines;
};

/* `block` is where `count` calls leave by an arc of their own. NULL if the graph is not sound. */
static int64_t *solve(struct work *work, const uint64_t *values, size_t value_count, uint32_t block,
                      int64_t count)
{
    unsigned char *words = arena_allocate(value_count + 1, 8);
    for (size_t i = 0; i <= value_count; i++) {
        uint64_t value = i == value_count ? (uint64_t)count : values ? values[i] : 0;
        gcov_set_word(words + 8 * i, (uint32_t)value);
        gcov_set_word(words + 8 * i + 4, (uint32_t)(value >> 32));
    }
    work->graph.arc_count = work->arc_count;
    bool solved =
        pcc_flow_add_arc(&work->graph, block, EXIT_BLOCK, ARC_FAKE) &&
        pcc_flow_solve(&work->graph, &(struct gcov_record){0, 8 * (value_count + 1), words});
    work->graph.arc_count = work->arc_count;
    int64_t *flow = arena_allocate(work->arc_count, sizeof *flow);
    for (size_t i = 0; i < work->arc_count; i++)
        flow[i] = (int64_t)work->graph.arcs[i].count;
    return solved ? flow : NULL;
}

static void add_flow(const struct work *work, int64_t *flow, const int64_t *more, int64_t times)
{
    for (size_t i = 0; i < work->arc_count; i++)
        flow[i] = (int64_t)((uint64_t)flow[i] + (uint64_t)more[i] * (uint64_t)times);
}

static bool is_real(const struct arc *arc)
{
    return !(arc->flags & (ARC_FAKE | ARC_RETURN));
}

static uint64_t cost_of(const struct work *work, const int64_t *flow)
{
    uint64_t cost = 0;
    for (size_t i = 0; i < work->arc_count; i++) {
        if (work->graph.arcs[i].flags & ARC_FAKE)
            cost += flow[i] < 0 ? 2 * (0 - (uint64_t)flow[i]) : (uint64_t)flow[i];
        else if (flow[i] < 0)
            cost += NEGATIVE_COST * (0 - (uint64_t)flow[i]);
    }
    return cost;
}

static bool is_at(const struct block_line *line, const char *file, uint32_t number)
{
    return line->line == number && text_equal(line->file, file);
}

/* Where a halt is taken to be, and what one call that stops there does to the flow. */
struct choice {
    const struct block_line *line;
    const int64_t *effect;
};

static bool may_not_return(const struct work *work, uint32_t block)
{
    for (const struct arc *arc = work->graph.arcs; arc < work->graph.arcs + work->arc_count; arc++)
        if (arc->from == block && arc->flags & ARC_FAKE)
            return true;
    return false;
}

/* Of equally good blocks, a call takes one that ends in a call, and running code one that does not.
 */
static void choose(struct work *work, const struct halt *halt, size_t value_count, int64_t *flow,
                   struct choice *choice)
{
    uint64_t least = UINT64_MAX;
    if (choice->line)
        add_flow(work, flow, choice->effect, -halt->count);
    for (const struct block_line *line = work->lines.items;
         line < work->lines.items + work->lines.count; line++) {
        const int64_t *effect = is_at(line, halt->file, halt->line)
                                    ? solve(work, NULL, value_count, line->block, 1)
                                    : NULL;
        if (!effect)
            continue;
        add_flow(work, flow, effect, halt->count);
        uint64_t cost =
            2 * cost_of(work, flow) + (may_not_return(work, line->block) != halt->is_call);
        add_flow(work, flow, effect, -halt->count);
        if (cost < least)
            *choice = (struct choice){line, effect};
        least = cost < least ? cost : least;
    }
    if (choice->line)
        add_flow(work, flow, choice->effect, halt->count);
}

/* Takes one loop off the flow that leads from `block` back to `start` within the line. */
static int64_t take_loop(const struct work *work, unsigned char *blocks, int64_t *flow,
                         uint32_t start, uint32_t block, int64_t most)
{
    blocks[block] = 2;
    for (size_t i = 0; i < work->arc_count; i++) {
        const struct arc *arc = &work->graph.arcs[i];
        if (arc->from != block || flow[i] <= 0 || (blocks[arc->to] != 1 && arc->to != start))
            continue;
        int64_t room = flow[i] < most ? flow[i] : most;
        int64_t taken =
            arc->to == start ? room : take_loop(work, blocks, flow, start, arc->to, room);
        flow[i] -= taken;
        if (taken)
            return taken;
    }
    return 0;
}

/* A flag for each block that gcov gives to the line. */
static unsigned char *own_blocks(const struct work *work, const struct block_line *line,
                                 bool *has_any)
{
    unsigned char *blocks = arena_allocate(work->graph.block_count, 1);
    *has_any = false;
    for (const struct block_line *other = work->lines.items;
         other < work->lines.items + work->lines.count; other++) {
        if (other->is_last && other->block < work->graph.block_count &&
            is_at(other, line->file, line->line)) {
            blocks[other->block] = 1;
            *has_any = true;
        }
    }
    return blocks;
}

/* As gcov has it: how often the line's own blocks are entered from outside, and how often a loop
 * within them goes round. A line that has no block of its own counts all those that it is in. */
static int64_t count_line(const struct work *work, const struct block_line *line,
                          const int64_t *flow)
{
    bool has_own;
    unsigned char *blocks = own_blocks(work, line, &has_own);
    for (const struct block_line *other = work->lines.items;
         !has_own && other < work->lines.items + work->lines.count; other++)
        if (other->block < work->graph.block_count && is_at(other, line->file, line->line))
            blocks[other->block] = 1;
    int64_t count = 0;
    for (size_t i = 0; i < work->arc_count; i++)
        if (blocks[work->graph.arcs[i].to] && (!has_own || !blocks[work->graph.arcs[i].from]))
            count += flow[i];
    int64_t *left =
        memcpy(arena_allocate(work->arc_count, sizeof *left), flow, work->arc_count * sizeof *left);
    unsigned char *marks = arena_allocate(work->graph.block_count, 1);
    for (uint32_t start = 0; has_own && start < work->graph.block_count; start++) {
        for (int64_t taken = blocks[start]; taken > 0; count += taken)
            taken = take_loop(work, memcpy(marks, blocks, work->graph.block_count), left, start,
                              start, INT64_MAX);
    }
    return count;
}

/* A block counts for all its lines, also for those after the halt. */
static bool was_not_reached(const struct work *work, const struct block_line *line,
                            const struct choice *choice)
{
    bool has_own;
    const unsigned char *blocks = own_blocks(work, line, &has_own);
    bool is_later = false;
    for (const struct block_line *other = work->lines.items;
         other < work->lines.items + work->lines.count; other++) {
        if (other->block == choice->line->block && is_at(other, line->file, line->line)) {
            if (other <= choice->line)
                return false;
            is_later = true;
        }
    }
    bool is_entered = !has_own;
    for (const struct arc *arc = work->graph.arcs; arc < work->graph.arcs + work->arc_count; arc++)
        is_entered |= arc->to == choice->line->block && blocks[arc->to] && !blocks[arc->from];
    return is_later && is_entered;
}

static int compare_targets(const void *left, const void *right)
{
    return order_of((*(const struct arc *const *)left)->to,
                    (*(const struct arc *const *)right)->to);
}

/* gcov lists the real arcs out of each of the line's blocks that has several. */
static void amend_branches(const struct work *work, const struct block_line *line,
                           const int64_t *errors, struct amendments *amendments)
{
    bool has_own;
    const unsigned char *blocks = own_blocks(work, line, &has_own);
    const struct arc **branches =
        (const struct arc **)arena_allocate(work->arc_count, sizeof(void *));
    uint32_t count = 0;
    for (uint32_t block = 0; block < work->graph.block_count; block++) {
        uint32_t first = count;
        for (const struct arc *arc = work->graph.arcs;
             blocks[block] && arc < work->graph.arcs + work->arc_count; arc++)
            if (arc->from == block && is_real(arc))
                branches[count++] = arc;
        count = count - first > 1 ? count : first;
        array_sort((void *)(branches + first), count - first, sizeof(void *), compare_targets);
    }
    for (uint32_t i = 0; i < count; i++)
        if (errors[branches[i] - work->graph.arcs])
            *ARENA_PUSH(amendments->items, amendments->count) = (struct amendment){
                line->file, line->line, i, count, errors[branches[i] - work->graph.arcs]};
}

struct solution {
    const int64_t *truth, *shown, *errors;
    const struct halt *halts;
    const struct choice *choices;
    size_t count;
};

/* Only the lines of blocks with a halt, or beside an arc that changes, can change. */
static void amend_lines(const struct work *work, const struct solution *solution,
                        struct amendments *amendments)
{
    bool *touched = arena_allocate(work->graph.block_count, sizeof *touched);
    for (size_t i = 0; i < work->arc_count; i++)
        if (solution->errors[i])
            touched[work->graph.arcs[i].from] = touched[work->graph.arcs[i].to] = true;
    for (size_t i = 0; i < solution->count; i++)
        touched[solution->choices[i].line->block] = true;
    for (const struct block_line *line = work->lines.items;
         line < work->lines.items + work->lines.count; line++) {
        bool is_new = line->block < work->graph.block_count && touched[line->block];
        for (const struct block_line *earlier = work->lines.items; is_new && earlier < line;
             earlier++)
            is_new = !is_at(earlier, line->file, line->line) ||
                     earlier->block >= work->graph.block_count || !touched[earlier->block];
        if (!is_new)
            continue;
        int64_t amount =
            count_line(work, line, solution->truth) - count_line(work, line, solution->shown);
        for (size_t i = 0; i < solution->count; i++)
            amount -=
                was_not_reached(work, line, &solution->choices[i]) ? solution->halts[i].count : 0;
        if (amount)
            *ARENA_PUSH(amendments->items, amendments->count) =
                (struct amendment){line->file, line->line, 0, 0, amount};
        amend_branches(work, line, solution->errors, amendments);
    }
}

/* What gcov will derive from the counters. */
static const int64_t *flow_as_shown(struct work *work, struct run_counters counters)
{
    int64_t *flow = solve(work, counters.values, counters.count, ENTRY_BLOCK, 0);
    if (!counters.may_repair || !pcc_flow_remove_negatives(&work->graph))
        return flow;
    for (size_t i = 0, counted = 0; i < work->arc_count; i++) {
        flow[i] = (int64_t)work->graph.arcs[i].count;
        if (!(work->graph.arcs[i].flags & ARC_DERIVED))
            counters.values[counted++] = work->graph.arcs[i].count;
    }
    return flow;
}

bool halts_explain(const struct noted_function *function, const struct halt *halts, size_t count,
                   struct run_counters counters, struct amendments *amendments)
{
    struct work work = {.lines = notes_lines(function)};
    struct gcov_reader body = function->body;
    size_t size = (size_t)(body.end - body.at);
    pcc_flow_start(&work.graph, arena_allocate(pcc_flow_scratch_size(size), 1), size);
    if (!pcc_flow_read_graph(&work.graph, &body))
        return false;
    work.arc_count = work.graph.arc_count;
    int64_t *truth = solve(&work, counters.values, counters.count, ENTRY_BLOCK, 0);
    struct choice *choices = arena_allocate(count, sizeof *choices);
    for (size_t i = 0; truth && i < (count > 1 ? PASSES : 1) * count; i++)
        choose(&work, &halts[i % count], counters.count, truth, &choices[i % count]);
    for (size_t i = 0; i < count; i++)
        if (!choices[i].line)
            return false;
    for (size_t i = 0; truth && i < work.arc_count; i++)
        if (truth[i] < 0 && is_real(&work.graph.arcs[i]))
            return false;
    if (!truth)
        return false;

    const int64_t *shown = flow_as_shown(&work, counters);
    int64_t *errors = arena_allocate(work.arc_count, sizeof *errors);
    add_flow(&work, errors, truth, 1);
    add_flow(&work, errors, shown, -1);
    if (errors[work.arc_count - 1]) /* the arc from the exit to the entry */
        *ARENA_PUSH(amendments->items, amendments->count) =
            (struct amendment){.amount = errors[work.arc_count - 1]};
    amend_lines(&work, &(struct solution){truth, shown, errors, halts, choices, count}, amendments);
    return true;
}
