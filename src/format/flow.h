/* gcov counts some of a function's arcs and derives the rest, taking it that whatever enters a
 * block leaves it. A thread that dies inside a block breaks that rule, and an arc may come out
 * negative. This puts that right by the least change; it cannot know which line really ran. */
#ifndef FORMAT_FLOW_H
#define FORMAT_FLOW_H

#include "format/gcda.h"

enum {
    ENTRY_BLOCK = 0,
    EXIT_BLOCK = 1,
    ARC_DERIVED = 1,
    ARC_FAKE = 2, /* from a call that may not return; reports show no count for it */
    ARC_FALLS_THROUGH = 4,
    ARC_RETURN = 1 << 30 /* ours, from the exit to the entry */
};

struct arc {
    uint32_t from, to, flags;
    uint64_t count; /* signed, but sums must wrap */
};

struct block {
    uint64_t surplus; /* of known counts coming in over those going out */
    uint64_t cost;
    uint32_t unknown, unknown_arcs; /* how many arcs are not yet known, and their indexes' xor */
    uint32_t via;                   /* the arc by which the cheapest path gets here */
};

struct graph {
    struct arc *arcs;
    struct block *blocks;
    size_t room, arc_count, block_count;
    long budget;
};

/* How much scratch memory pcc_flow_repair needs for a .gcno of this size. */
size_t pcc_flow_scratch_size(size_t gcno_size);

void pcc_flow_start(struct graph *graph, void *scratch, size_t gcno_size);

/* Reads the records that follow a function's, and leaves the reader at the next function. */
bool pcc_flow_read_graph(struct graph *graph, struct gcov_reader *gcno);
bool pcc_flow_add_arc(struct graph *graph, uint32_t from, uint32_t to, uint32_t flags);

/* Gives every arc its count. False unless there is a counter for each arc that is not derived. */
bool pcc_flow_solve(struct graph *graph, const struct gcov_record *counters);

/* For a solved graph. Returns whether that changed anything. */
bool pcc_flow_remove_negatives(struct graph *graph);

/* Changes counters in `data`, a .gcda, until no arc that a report shows is negative. Does nothing
 * unless `gcno` is its .gcno. Returns how many functions it changed. */
size_t pcc_flow_repair(unsigned char *data, size_t data_size, const void *gcno, size_t gcno_size,
                       void *scratch);

#endif
