/* A function's blocks and arcs, and how the counts of its lines and branches follow from them. */
#ifndef TOOL_GCOV_FLOW_GRAPH_H
#define TOOL_GCOV_FLOW_GRAPH_H

#include "format/flow.h"
#include "tool/gcov/notes.h"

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

/* The flow that the counters stand for; NULL if they do not fit the graph. */
int64_t *flow_graph_solve(struct flow_graph *graph, const uint64_t *counters, size_t count);

/* What has to be added to that flow for a call that stopped in the block; or NULL. */
const int64_t *flow_graph_halt(struct flow_graph *graph, uint32_t block);

void flow_add(const struct flow_graph *graph, int64_t *flow, const int64_t *more, int64_t times);

/* NULL if the function has no such line. */
const struct source_line_places *flow_graph_line(const struct flow_graph *graph, const char *file,
                                                 uint32_t line);

int64_t flow_graph_count(const struct flow_graph *graph, const struct source_line_places *line,
                         const int64_t *flow);

/* Whether that count includes a call that stopped at `halt`, before it came to the line. */
bool flow_graph_skips(const struct flow_graph *graph, const struct source_line_places *line,
                      const struct block_line *halt);

/* The indexes of the arcs that are the line's branches, in the order in which gcov lists them. */
const uint32_t *flow_graph_branches(const struct flow_graph *graph,
                                    const struct source_line_places *line, size_t *count);

static inline bool arc_is_real(const struct arc *arc)
{
    return !(arc->flags & (ARC_FAKE | ARC_RETURN));
}

#endif
