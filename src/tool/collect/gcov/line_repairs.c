#include "tool/collect/gcov/line_repairs.h"

#include "base/arena.h"
#include "tool/model/source.h"
#include "tool/source/brackets.h"
#include "tool/source/statements.h"

#include <string.h>

struct spread {
    bool *flags;
    uint32_t *waiting;
    size_t count;
};

static struct spread start_spread(const struct flow_graph *graph)
{
    return (struct spread){arena_allocate(graph->graph.block_count, sizeof(bool)),
                           arena_allocate(graph->graph.block_count, sizeof(uint32_t)), 0};
}

static void reach(struct spread *spread, uint32_t block)
{
    if (!spread->flags[block])
        spread->waiting[spread->count++] = block;
    spread->flags[block] = true;
}

const bool *blocks_reached_without_exception(const struct flow_graph *graph)
{
    bool can_throw = false;
    for (uint32_t arc = 0; arc < graph->arc_count && !can_throw; arc++)
        can_throw = arc_is_real(&graph->graph.arcs[arc]) && flow_graph_is_throw(graph, arc);
    if (!can_throw)
        return NULL;
    struct spread spread = start_spread(graph);
    reach(&spread, ENTRY_BLOCK);
    while (spread.count)
        for (uint32_t out = graph->first_out[spread.waiting[--spread.count]]; out;
             out = graph->next_out[out - 1])
            if (arc_is_real(&graph->graph.arcs[out - 1]) && !flow_graph_is_throw(graph, out - 1))
                reach(&spread, graph->graph.arcs[out - 1].to);
    return spread.flags;
}

bool line_has_block_among(const struct source_line_places *line, const bool *blocks)
{
    for (size_t i = 0; i < line->count; i++)
        if (blocks[line->places[i]->block])
            return true;
    return false;
}

/* 0 if the sum is negative. */
static uint64_t entries_of(const struct flow_graph *graph, const int64_t *flow, uint32_t block)
{
    uint64_t count = 0;
    for (uint32_t in = graph->first_in[block]; in; in = graph->next_in[in - 1])
        count += (uint64_t)flow[in - 1];
    return count < WRAPPED_COUNT ? count : 0;
}

uint64_t line_count_in_passing(const struct flow_graph *graph, const int64_t *flow,
                               const struct source_line_places *line, const bool *ordinary_blocks)
{
    uint64_t highest = 0;
    for (size_t i = 0; i < line->count; i++) {
        uint32_t block = line->places[i]->block;
        if (!ordinary_blocks[block])
            continue;
        if (line->places[i]->is_last)
            return 0;
        uint64_t count = entries_of(graph, flow, block);
        if (count > highest)
            highest = count;
    }
    return highest;
}

uint64_t line_count_of_last_block(const struct flow_graph *graph, const int64_t *flow,
                                  const struct source_line_places *line)
{
    const struct block_line *place = line->places[line->count - 1];
    if (graph->by_clang || place->block + 1 != graph->graph.block_count || !place->is_last)
        return 0;
    return entries_of(graph, flow, place->block);
}

bool line_only_closes(const struct source_lines *text, uint32_t line)
{
    const char *code = source_line_code(text, line);
    return strchr(code, '}') && !code[strspn(code, " \t});,")];
}

static bool is_in_line(const struct source_line_places *line, uint32_t block)
{
    for (size_t i = 0; i < line->count; i++)
        if (line->places[i]->block == block)
            return true;
    return false;
}

/* Whether the block leaves the function, and every way to it leads through a landing pad. */
static bool ends_unwinding(const struct flow_graph *graph, const struct noted_function *function,
                           uint32_t end)
{
    if (graph->graph.arcs[graph->first_out[end] - 1].to != EXIT_BLOCK)
        return false;
    struct spread spread = start_spread(graph);
    reach(&spread, end);
    while (spread.count && !spread.flags[ENTRY_BLOCK]) {
        uint32_t block = spread.waiting[--spread.count];
        if (flow_graph_lacks_arc_into(graph, block))
            reach(&spread, block - 1);
        else if (!flow_graph_is_landing_pad(graph, function, block))
            for (uint32_t in = graph->first_in[block]; in; in = graph->next_in[in - 1])
                reach(&spread, graph->graph.arcs[in - 1].from);
    }
    return !spread.flags[ENTRY_BLOCK];
}

/* Whether the line is followed by a label for `goto` that has no code before the next label. */
static bool precedes_empty_label(const struct source_lines *text, uint32_t line)
{
    uint64_t place = PLACE_AT(line + 1, 1);
    if (text_equal(word_take(text, &place, UINT64_MAX), "default") ||
        !text_equal(word_take(text, &place, UINT64_MAX), ":") || character_at(text, place) == ':')
        return false;
    const char *next = word_take(text, &place, UINT64_MAX);
    if (*next == ';')
        next = word_take(text, &place, UINT64_MAX);
    return text_equal(next, "case") || (text_equal(word_take(text, &place, UINT64_MAX), ":") &&
                                        character_at(text, place) != ':');
}

int64_t line_entries_by_other_jumps(const struct share *share, struct text_cache *texts)
{
    const struct flow_graph *graph = &share->function->graph;
    const struct source_line_places *line = share->line;
    uint32_t last = line->places[line->count - 1]->block;
    uint32_t out = graph->first_out[last];
    uint64_t entries = 0;
    bool follows_own = false;
    if (line->count < 2 || !out || graph->next_out[out - 1])
        return 0;
    for (uint32_t in = graph->first_in[last]; in; in = graph->next_in[in - 1]) {
        bool is_own = is_in_line(line, graph->graph.arcs[in - 1].from);
        follows_own |= is_own;
        if (!is_own)
            entries += (uint64_t)share->function->corrected.flow[in - 1];
    }
    if (!follows_own || !entries)
        return 0;
    const struct source_lines *text = text_cache_lines(texts, share->source->path);
    if (graph->by_clang)
        return ends_unwinding(graph, share->function->noted, last) ||
                       precedes_empty_label(text, line->line)
                   ? (int64_t)entries
                   : 0;
    uint64_t place = PLACE_AT(line->line, 1);
    const char *word = word_take(text, &place, PLACE_AT(line->line + 1, 1));
    return text_matches_any(word, "return co_return break continue goto") ? (int64_t)entries : 0;
}

bool line_has_moved_out_of_arm(const struct share *share, struct text_cache *texts)
{
    const struct flow_graph *graph = &share->function->graph;
    const struct noted_function *noted = share->function->noted;
    const struct source_line_places *line = share->line;
    const struct block_line *end = graph->places.items + graph->places.count;
    uint32_t in = graph->first_in[line->places[0]->block];
    if (!in || !graph->next_in[in - 1] || flow_graph_owns_blocks(graph, line) ||
        line->line <= noted->first_line || !text_equal(line->file, noted->file))
        return false;
    uint32_t later = 0;
    for (const struct block_line *next = line->places[0] + 1;
         next < end && next->block == line->places[0]->block; next++)
        if (next->line > later && next->line <= noted->last_line &&
            text_equal(next->file, noted->file))
            later = next->line;
    return later > line->line &&
           statement_is_conditional(text_cache_lines(texts, share->source->path), line->line,
                                    later);
}
