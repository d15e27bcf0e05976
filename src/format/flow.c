#include "format/flow.h"

enum {
    STEP_BUDGET = 50000000 /* for one file, so that none can stall its reader */
};

/* What it costs to move an arc's count by one. */
enum {
    COST_FREE = 1,
    COST_COUNT = 2,
    COST_COVERAGE = 20, /* it would move to or from zero */
    COST_CALLS = 400    /* it would change how often the function was called */
};

static size_t room_for(size_t gcno_size)
{
    return gcno_size / 8 + 3; /* an arc takes 8 bytes there, and a block has one */
}

size_t pcc_flow_scratch_size(size_t gcno_size)
{
    return room_for(gcno_size) * (sizeof(struct arc) + sizeof(struct block));
}

void pcc_flow_start(struct graph *graph, void *scratch, size_t gcno_size)
{
    graph->room = room_for(gcno_size);
    graph->arcs = scratch;
    graph->blocks = (void *)(graph->arcs + graph->room);
    graph->arc_count = graph->block_count = 0;
    graph->budget = STEP_BUDGET;
}

bool pcc_flow_add_arc(struct graph *graph, uint32_t from, uint32_t to, uint32_t flags)
{
    if (from >= graph->block_count || to >= graph->block_count || graph->arc_count == graph->room)
        return false;
    struct arc *arc = &graph->arcs[graph->arc_count++];
    arc->from = from;
    arc->to = to;
    arc->flags = flags;
    return true;
}

bool pcc_flow_read_graph(struct graph *graph, struct gcov_reader *gcno)
{
    struct gcov_record record;
    bool whole = true;
    graph->arc_count = graph->block_count = 0;
    const unsigned char *before = gcno->at;
    for (; pcc_gcov_next(gcno, &record) && record.tag != TAG_FUNCTION; before = gcno->at) {
        if (!record.data || record.size < 4)
            continue;
        uint32_t first = gcov_reader_word(gcno, record.data);
        size_t blocks = gcno->header.version == CLANG_VERSION_OLD ? record.size / 4 : first;
        if (record.tag == TAG_BLOCKS && blocks <= graph->room && !graph->block_count)
            graph->block_count = blocks;
        for (size_t at = 4; record.tag == TAG_ARCS && at + 8 <= record.size; at += 8)
            whole &= pcc_flow_add_arc(graph, first, gcov_reader_word(gcno, record.data + at),
                                      gcov_reader_word(gcno, record.data + at + 4) &
                                          (ARC_DERIVED | ARC_FAKE | ARC_FALLS_THROUGH));
    }
    gcno->at = before;
    return whole && pcc_flow_add_arc(graph, EXIT_BLOCK, ENTRY_BLOCK, ARC_DERIVED | ARC_RETURN);
}

static void count_unknown(struct graph *graph, uint32_t index, uint32_t step)
{
    const struct arc *arc = &graph->arcs[index];
    graph->blocks[arc->from].unknown += step;
    graph->blocks[arc->from].unknown_arcs ^= index;
    graph->blocks[arc->to].unknown += step;
    graph->blocks[arc->to].unknown_arcs ^= index;
}

static void set_count(struct graph *graph, struct arc *arc, uint64_t count)
{
    arc->count = count;
    graph->blocks[arc->from].surplus -= count;
    graph->blocks[arc->to].surplus += count;
}

/* The derived arcs form a tree, so its leaves can be settled one after another. */
bool pcc_flow_solve(struct graph *graph, const struct gcov_record *counters)
{
    size_t counted = 0;
    size_t unknown = 0;
    for (size_t i = 0; i < graph->block_count; i++)
        graph->blocks[i].surplus = graph->blocks[i].unknown = graph->blocks[i].unknown_arcs = 0;
    for (uint32_t i = 0; i < graph->arc_count; i++) {
        if (graph->arcs[i].flags & ARC_DERIVED) {
            count_unknown(graph, i, 1);
            unknown++;
        } else if (counted++ < counters->size / 8) {
            set_count(graph, &graph->arcs[i], gcov_counter(counters, counted - 1));
        }
    }
    for (uint32_t start = 0; start < graph->block_count; start++) {
        for (uint32_t leaf = start; graph->blocks[leaf].unknown == 1; unknown--) {
            const struct block *block = &graph->blocks[leaf];
            struct arc *arc = &graph->arcs[block->unknown_arcs];
            count_unknown(graph, block->unknown_arcs, UINT32_MAX);
            set_count(graph, arc, arc->from == leaf ? block->surplus : 0 - block->surplus);
            leaf = arc->from == leaf ? arc->to : arc->from;
        }
    }
    return counted == counters->size / 8 && !unknown;
}

/* 0 if the count may not move that way. */
static uint64_t cost_of(const struct arc *arc, bool raising)
{
    int64_t count = (int64_t)arc->count;
    if (arc->flags & ARC_FAKE || (raising && count < 0))
        return COST_FREE;
    if (!raising && count <= 0)
        return 0;
    if (arc->flags & ARC_RETURN)
        return raising || count > 1 ? COST_CALLS : COST_CALLS * COST_COVERAGE;
    return count == (raising ? 0 : 1) ? COST_COVERAGE : COST_COUNT;
}

static bool relax(struct graph *graph, uint32_t index, bool raising)
{
    const struct arc *arc = &graph->arcs[index];
    const struct block *near = &graph->blocks[raising ? arc->from : arc->to];
    struct block *far = &graph->blocks[raising ? arc->to : arc->from];
    uint64_t cost = cost_of(arc, raising);
    if (!cost || near->cost == UINT64_MAX || near->cost + cost >= far->cost)
        return false;
    far->cost = near->cost + cost;
    far->via = index;
    return true;
}

static bool find_way_back(struct graph *graph, const struct arc *negative)
{
    for (size_t i = 0; i < graph->block_count; i++)
        graph->blocks[i].cost = i == negative->to ? 0 : UINT64_MAX;
    for (bool changed = true; changed && graph->budget > 0;) {
        changed = false;
        for (uint32_t i = 0; i < graph->arc_count; i++) {
            changed |= relax(graph, i, true);
            changed |= relax(graph, (uint32_t)graph->arc_count - 1 - i, false);
        }
        graph->budget -= (long)graph->arc_count;
    }
    return graph->blocks[negative->from].cost != UINT64_MAX;
}

/* Adds `amount` along the way found. Returns the most that could be added without going negative.
 */
static uint64_t push(struct graph *graph, const struct arc *negative, uint64_t amount)
{
    uint64_t most = 0 - negative->count;
    for (uint32_t at = negative->from; at != negative->to;) {
        struct arc *arc = &graph->arcs[graph->blocks[at].via];
        bool raising = arc->to == at;
        if (!raising && !(arc->flags & ARC_FAKE) && arc->count < most)
            most = arc->count;
        arc->count += raising ? amount : 0 - amount;
        at = raising ? arc->from : arc->to;
    }
    return most;
}

bool pcc_flow_remove_negatives(struct graph *graph)
{
    bool changed = false;
    for (struct arc *arc = graph->arcs; arc < graph->arcs + graph->arc_count; arc++) {
        while (arc->count >> 63 && !(arc->flags & ARC_FAKE) && graph->budget > 0 &&
               find_way_back(graph, arc)) {
            uint64_t amount = push(graph, arc, 0);
            push(graph, arc, amount);
            arc->count += amount;
            changed = true;
        }
    }
    return changed;
}

static void store_counts(const struct graph *graph, unsigned char *counters)
{
    for (const struct arc *arc = graph->arcs; arc < graph->arcs + graph->arc_count; arc++) {
        if (arc->flags & ARC_DERIVED)
            continue;
        gcov_set_word(counters, (uint32_t)arc->count);
        gcov_set_word(counters + 4, (uint32_t)(arc->count >> 32));
        counters += 8;
    }
}

/* Both files have their functions in one order, as a rule, so the search seldom starts over. */
static bool find_function(struct graph *graph, struct gcov_reader *gcno, const unsigned char *first,
                          uint32_t identity)
{
    struct gcov_record record;
    for (int pass = 0; pass < 2; pass++, gcno->at = first)
        while (graph->budget-- > 0 && pcc_gcov_next(gcno, &record))
            if (record.tag == TAG_FUNCTION && record.data && record.size >= 4 &&
                gcov_reader_word(gcno, record.data) == identity)
                return true;
    return false;
}

size_t pcc_flow_repair(unsigned char *data, size_t data_size, const void *gcno, size_t gcno_size,
                       void *scratch)
{
    struct gcov_reader counts;
    struct gcov_reader graphs;
    if (!pcc_gcov_open(&counts, GCDA_MAGIC, data, data_size) ||
        !pcc_gcov_open(&graphs, GCNO_MAGIC, gcno, gcno_size) ||
        counts.header.stamp != graphs.header.stamp)
        return 0;
    struct graph graph;
    pcc_flow_start(&graph, scratch, gcno_size);
    const unsigned char *first = graphs.at;
    size_t changed = 0;
    uint32_t function = 0;
    for (struct gcov_record record; pcc_gcov_next(&counts, &record);) {
        if (record.tag == TAG_FUNCTION && record.data && record.size >= 4)
            function = gcov_word(record.data);
        if (record.tag == gcov_counters_tag(KIND_ARCS) && record.data && record.size &&
            find_function(&graph, &graphs, first, function) &&
            pcc_flow_read_graph(&graph, &graphs) && pcc_flow_solve(&graph, &record) &&
            pcc_flow_remove_negatives(&graph)) {
            store_counts(&graph, data + (record.data - data));
            changed++;
        }
    }
    return changed;
}
