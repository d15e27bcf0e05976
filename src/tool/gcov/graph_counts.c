#include "tool/gcov/graph_counts.h"

#include "base/arena.h"
#include "base/file.h"
#include "format/hash.h"
#include "tool/data/record.h"
#include "tool/gcov/amendments.h"
#include "tool/gcov/flow_graph.h"
#include "tool/gcov/system_headers.h"

enum {
    CLANG_GCOV_KEY = 2
};

struct solved {
    struct flow_graph graph;
    int64_t *flow;
    struct halt *halts;
    size_t halt_count;
    const struct map *rows;
};

/* Both files have their functions in one order. False if the next one is not this. gcc leaves out
 * an inline function that the linker took from another unit. */
static bool take_arcs(struct gcov_reader *counts, const struct noted_function *function,
                      struct gcov_record *arcs)
{
    struct gcov_record head;
    *arcs = (struct gcov_record){0};
    if (!counts->at)
        return true;
    do {
        if (!pcc_gcov_next(counts, &head) || (head.tag == TAG_FUNCTION && !head.data))
            return false;
    } while (head.tag != TAG_FUNCTION);
    return !head.size ||
           (head.size == 12 && gcov_word(head.data) == function->identity &&
            gcov_word(head.data + 4) == function->checksums[0] &&
            gcov_word(head.data + 8) == function->checksums[1] && pcc_gcov_next(counts, arcs));
}

static bool solve(struct solved *solved, const struct noted_function *function,
                  const struct gcov_record *arcs)
{
    if (!flow_graph_read(&solved->graph, function))
        return false;
    size_t count = arcs->tag ? arcs->size / 8 : solved->graph.counter_count;
    uint64_t *counters =
        count == solved->graph.counter_count ? arena_allocate(count, sizeof *counters) : NULL;
    for (size_t i = 0; counters && i < count; i++)
        counters[i] = gcov_counter(arcs, i);
    solved->flow = counters ? flow_graph_solve(&solved->graph, counters, count) : NULL;
    return solved->flow;
}

static void apply_halts(struct solved *solved, const struct noted_function *function,
                        const struct map *rows)
{
    struct flow_graph *graph = &solved->graph;
    for (size_t i = 0; rows->count && i < graph->places.count; i++) {
        const struct row *row = map_get(rows, text_bytes(halt_text(function, i)));
        const int64_t *effect = row ? flow_graph_halt(graph, graph->places.items[i].block) : NULL;
        if (effect) {
            flow_add(graph, solved->flow, effect, row->count);
            *ARENA_PUSH(solved->halts, solved->halt_count) =
                (struct halt){.count = row->count, .place = &graph->places.items[i]};
        }
    }
}

/* Returns whether there were any: then some call did not return, and no record says where. */
static bool remove_negatives(struct solved *solved)
{
    struct graph *graph = &solved->graph.graph;
    bool has_any = false;
    for (size_t i = 0; i < graph->arc_count; i++) {
        graph->arcs[i].count = (uint64_t)solved->flow[i];
        has_any |= solved->flow[i] < 0 && arc_is_real(&graph->arcs[i]);
    }
    if (has_any)
        pcc_flow_remove_negatives(graph);
    for (size_t i = 0; i < graph->arc_count; i++)
        solved->flow[i] = (int64_t)graph->arcs[i].count;
    return has_any;
}

static struct source *source_of(struct coverage *coverage, struct origin origin, const char *name)
{
    origin.name = name;
    origin.kind = system_headers_judge(name, (struct list){0});
    return coverage_source(coverage, &origin);
}

static void add_line(struct source *source, const struct solved *solved,
                     const struct source_line_places *line, uint64_t owner)
{
    uint64_t count = (uint64_t)flow_graph_count(&solved->graph, line, solved->flow);
    for (size_t i = 0; i < solved->halt_count; i++)
        count -= flow_graph_skips(&solved->graph, line, solved->halts[i].place)
                     ? (uint64_t)solved->halts[i].count
                     : 0;
    const struct row *amendment =
        solved->rows->count
            ? map_get(solved->rows,
                      text_bytes(amendment_text(
                          &(struct amendment){.file = line->file, .line = line->line}, NULL)))
            : NULL;
    count += amendment ? (uint64_t)amendment->count : 0;
    source_add(source, ITEM_LINE, (struct item){.line = line->line, .count = count});
    size_t branch_count;
    const uint32_t *branches = flow_graph_branches(&solved->graph, line, &branch_count);
    for (size_t i = 0; i < branch_count; i++)
        source_add(source, ITEM_BRANCH,
                   (struct item){.line = line->line,
                                 .index = (uint16_t)i,
                                 .key = hash_number(owner, branch_count) >> 1,
                                 .count = (uint64_t)solved->flow[branches[i]]});
}

/* There are no columns, so functions that start on one line are told apart by their names. */
static void add_function(struct coverage *coverage, struct origin origin,
                         const struct noted_function *function, const struct solved *solved)
{
    const struct flow_graph *graph = &solved->graph;
    struct source *home = source_of(coverage, origin, function->file);
    if (home && function->first_line)
        source_add(home, ITEM_FUNCTION,
                   (struct item){.line = function->first_line,
                                 .end_line = function->last_line,
                                 .traits = TRAIT_IN_MACRO,
                                 .key = CLANG_GCOV_KEY,
                                 .name = function->name,
                                 .count = (uint64_t)solved->flow[graph->arc_count - 1]});
    for (const struct source_line_places *line = graph->lines;
         line < graph->lines + graph->line_count; line++) {
        struct source *source =
            text_equal(line->file, function->file) ? home : source_of(coverage, origin, line->file);
        if (source)
            add_line(source, solved, line, hash_number(CLANG_GCOV_KEY, function->first_line));
    }
}

const char *graph_counts_add(struct coverage *coverage, struct graph_unit *unit)
{
    struct notes notes = notes_read(unit->notes);
    struct gcov_reader counts = {0};
    struct solved *all = arena_allocate(notes.count, sizeof *all);
    if (unit->counts.size)
        pcc_gcov_open(&counts, GCDA_MAGIC, unit->counts.data, unit->counts.size);
    for (size_t i = 0; i < notes.count; i++) {
        struct gcov_record arcs;
        if (!take_arcs(&counts, &notes.functions[i], &arcs))
            return GRAPH_COUNTS_STALE;
        if ((arcs.data || !coverage->selection.wants_only_hits) &&
            !solve(&all[i], &notes.functions[i], &arcs))
            return "its .gcno is damaged";
    }
    if (counts.at != counts.end && (gcov_is_clang(notes.version) || !notes.count))
        return GRAPH_COUNTS_STALE;

    struct origin origin = {notes.folder, "", unit->gcno, file_status(unit->gcno).modified,
                            OWN_SOURCE};
    for (size_t i = 0; i < notes.count; i++) {
        unit->has_main |= text_equal(notes.functions[i].name, "main");
        if (!all[i].flow || notes.functions[i].is_made_up)
            continue;
        all[i].rows = unit->rows;
        if (all[i].graph.by_clang) {
            apply_halts(&all[i], &notes.functions[i], unit->rows);
            coverage->has_unsound_arcs |= remove_negatives(&all[i]);
        }
        add_function(coverage, origin, &notes.functions[i], &all[i]);
    }
    return NULL;
}
