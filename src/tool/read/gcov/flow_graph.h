/* A function's blocks and arcs, and how the counts of its lines and branches follow from them. */
#ifndef TOOL_READ_GCOV_FLOW_GRAPH_H
#define TOOL_READ_GCOV_FLOW_GRAPH_H

#include "binary/gcno.h"
#include "format/flow.h"

/* Every place at which one line of the source stands in the function's blocks. */
struct source_line_places {
    const char *file;
    uint32_t line;
    const struct block_line **places;
    size_t count;
};

/* In the arena. A flow has a count for each of its arcs, the last of which leads from the exit back
 * to the entry. */
struct flow_graph {
    struct graph graph;
    size_t arc_count, counter_count;
    bool by_clang;
    bool lacks_arcs;    /* see flow_graph_lacks_arc_into */
    bool *ends_in_exec; /* for each block, as far as is known; or NULL */
    struct block_lines places;
    struct source_line_places *lines;
    size_t line_count;
    /* For each block and each arc: 1 more than the first or next arc that enters or leaves it. */
    uint32_t *first_in, *next_in, *first_out, *next_out;
    unsigned char *marks; /* scratch, for each block */
    int64_t *left;        /* scratch, for each arc */
};

/* False if the graph is damaged. */
bool flow_graph_read(struct flow_graph *graph, const struct noted_function *function);

/* A copy of a function's counters, which are all 0 if it has no record. NULL if they do not fit. */
uint64_t *flow_graph_counters(const struct flow_graph *graph, const struct gcov_record *arcs);

/* The flow that the counters stand for; NULL if the graph is damaged. */
int64_t *flow_graph_solve(struct flow_graph *graph, const uint64_t *counters);

/* Changes that flow for calls that were left unfinished in the block. False if it cannot. */
bool flow_graph_add_exits(struct flow_graph *graph, int64_t *flow, uint32_t block, int64_t calls);

/* clang may put a block into an arc that it wants to count, and then leave out both the counter
 * and the arc into that block. The second changes a flow for that many passes by the arc. */
bool flow_graph_lacks_arc_into(const struct flow_graph *graph, uint32_t block);
bool flow_graph_add_lost_arc(struct flow_graph *graph, int64_t *flow, uint32_t block,
                             int64_t amount);

/* The sum of the negative counts of real arcs, without its sign. */
uint64_t flow_graph_negatives(const struct flow_graph *graph, const int64_t *flow);

/* By the least change, as format/flow.h says. Returns whether there were any. */
bool flow_graph_remove_negatives(struct flow_graph *graph, int64_t *flow);

/* NULL if the function has no such line. */
const struct source_line_places *flow_graph_line(const struct flow_graph *graph, const char *file,
                                                 uint32_t line);

/* Whether some block belongs to the line, and does not merely pass through it. */
bool flow_graph_owns_blocks(const struct flow_graph *graph, const struct source_line_places *line);

int64_t flow_graph_count(const struct flow_graph *graph, const struct source_line_places *line,
                         const int64_t *flow);

/* Whether that count includes a call that was left at `place`, before it came to the line. */
bool flow_graph_skips(const struct flow_graph *graph, const struct source_line_places *line,
                      const struct block_line *place);

/* The indexes of the arcs that are the line's branches, in the order in which gcov lists them. */
const uint32_t *flow_graph_branches(const struct flow_graph *graph,
                                    const struct source_line_places *line, size_t *count);

bool flow_graph_ends_in_call(const struct flow_graph *graph, uint32_t block);
bool flow_graph_is_throw(const struct flow_graph *graph, uint32_t arc);

/* Those that clang has left out count too. */
bool flow_graph_has_two_ways(const struct flow_graph *graph, uint32_t block);

/* In one of clang's graphs: whether an exception comes to the block from a call. */
bool flow_graph_is_landing_pad(const struct flow_graph *graph,
                               const struct noted_function *function, uint32_t block);

static inline bool arc_is_real(const struct arc *arc)
{
    return !(arc->flags & (ARC_FAKE | ARC_RETURN));
}

#endif
