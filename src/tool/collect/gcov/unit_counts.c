#include "tool/collect/gcov/unit_counts.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "tool/collect/gcov/forks.h"
#include "tool/collect/gcov/left_calls.h"
#include "tool/collect/gcov/line_repairs.h"
#include "tool/collect/gcov/proofs.h"
#include "tool/collect/system_headers.h"
#include "tool/death/correct/lost_arcs.h"
#include "tool/model/removed.h"

#include <string.h>

enum {
    FIRST_CONDITIONS_GCC = 14
};

struct unit_reading {
    struct coverage *coverage;
    struct unit_files *files;
    struct origin origin;
    unsigned producer;
    bool is_optimised;
    const struct source_list *list;
    struct solved_function **functions; /* the wanted ones, by source and first line */
    size_t function_count;
    struct share *shares;
    size_t share_count;
    struct map sources; /* by name */
};

static struct source *source_named(struct unit_reading *unit, const char *name)
{
    static struct source unwanted;
    void **place = map_place(&unit->sources, text_bytes(name));
    if (!*place) {
        unit->origin.name = strstr(name, "..") ? name : path_tidy(name);
        unit->origin.kind = system_headers_judge(name);
        struct source *source = coverage_source(unit->coverage, &unit->origin);
        *place = source ? source : &unwanted;
        if (source)
            source->measures |= MEASURES_OF_GCOV;
        if (source && unit->list->is_optimised && unit->producer != PRODUCER_CLANG_GCOV) {
            source->is_optimised = true;
            source->may_be_inlined |= !unit->list->keeps_functions;
        }
        if (source && unit->files->has_unfinished_runs)
            source->threads = ASSUMED_THREADS;
    }
    return *place == &unwanted ? NULL : *place;
}

/* A negative arc is left where some call did not return, and no record says where. */
static bool solve(struct unit_reading *unit, struct solved_function *function,
                  const struct left_calls *left)
{
    struct flow_graph *graph = &function->graph;
    if (!flow_graph_read(graph, function->noted))
        return false;
    function->corrected = flow_correct(graph, function->noted, unit->files->corrections);
    if (!function->corrected.flow)
        return false;
    if (left)
        flow_add_left_calls(graph, function->noted, &function->corrected, left);
    if (graph->lacks_arcs)
        function->open_lines =
            flow_fill_lost_arcs(graph, function->noted, &function->corrected, left);
    int64_t *flow = function->corrected.flow;
    if (graph->by_clang)
        unit->coverage->has_unsound_arcs |= flow_remove_negatives(graph, &function->corrected);
    else if (unit->files->is_unsteady)
        flow_graph_remove_negatives(graph, flow);
    function->calls = flow[graph->arc_count - 1];
    if (!graph->by_clang)
        function->ordinary_blocks = blocks_reached_without_exception(graph);
    if (unit->files->has_raced)
        function->proved_blocks = blocks_proved_by_counters(graph, flow);
    if (unit->files->has_unfinished_runs)
        function->finished_blocks = blocks_proved_finished(graph, flow);
    return true;
}

/* gcc makes a coroutine's body into a function of that name. The first and last lines stay with the
 * function that starts it. */
static bool is_coroutine_body(const struct noted_function *noted)
{
    return noted->is_made_up && text_ends(noted->name, ".actor");
}

static int compare_starts(const struct solved_function *one, const struct solved_function *other)
{
    ORDER_BY((uintptr_t)one->source, (uintptr_t)other->source);
    return order_of(one->noted->first_line, other->noted->first_line);
}

static int compare_functions(const void *left, const void *right)
{
    const struct solved_function *one = *(struct solved_function *const *)left;
    const struct solved_function *other = *(struct solved_function *const *)right;
    int order = compare_starts(one, other);
    return order ? order : order_of((uintptr_t)one, (uintptr_t)other);
}

/* A deleting destructor calls another variant and then frees the object, so to add it in would
 * count each deletion twice. But where the other has been inlined into it, it has counts of its
 * own. `group` has the functions that start on its line. */
static bool is_only_deleting(const struct solved_function *function,
                             struct solved_function *const *group, size_t count)
{
    const struct noted_function *noted = function->noted;
    if (!text_matches(noted->name, "_Z*D0Ev"))
        return false;
    for (size_t i = 0; i < function->graph.line_count; i++) {
        const struct source_line_places *line = &function->graph.lines[i];
        if (line->line > noted->first_line && line->line < noted->last_line &&
            text_equal(line->file, noted->file))
            return false;
    }
    uint64_t calls = 0;
    bool has_variant = false;
    size_t stem = strlen(noted->name) - strlen("0Ev");
    for (size_t i = 0; i < count; i++) {
        const char *name = group[i]->noted->name;
        if (strncmp(name, noted->name, stem) == 0 && text_matches_any(name + stem, "1Ev 2Ev")) {
            calls += (uint64_t)group[i]->calls;
            has_variant = true;
        }
    }
    return has_variant && calls >= (uint64_t)function->calls;
}

static void find_groups(const struct unit_reading *unit)
{
    struct solved_function **all = unit->functions;
    array_sort((void *)all, unit->function_count, sizeof(void *), compare_functions);
    for (size_t first = 0, end = 0; first < unit->function_count; first = end) {
        while (end < unit->function_count && compare_starts(all[first], all[end]) == 0)
            end++;
        for (size_t i = first; i < end && end - first > 1; i++) {
            all[i]->is_apart = true;
            all[i]->is_only_deleting =
                !all[i]->graph.by_clang && is_only_deleting(all[i], all + first, end - first);
        }
    }
}

static void add_function(const struct unit_reading *unit, const struct solved_function *function)
{
    const struct noted_function *noted = function->noted;
    int64_t calls = flow_adjust(unit->files->corrections,
                                (struct adjustment){.function = noted->name}, function->calls);
    if (!function->is_only_deleting && noted->first_line && noted->first_line <= SOURCE_LAST_LINE)
        source_add_function(
            function->source,
            (struct function){.count = (uint64_t)calls,
                              .line = noted->first_line,
                              .column = noted->first_column,
                              .end_line = noted->last_line,
                              .producer = unit->producer,
                              .in_macro = is_in_macro(function) ? IN_MACRO : IN_NO_MACRO,
                              .name = noted->name});
    for (size_t i = 0; i < function->graph.arc_count && !calls && !function->graph.by_clang; i++)
        function->source->in_flight |= function->corrected.flow[i] != 0;
}

static void add_conditions(const struct unit_reading *unit, struct solved_function *function)
{
    if (unit->producer >= FIRST_CONDITIONS_GCC)
        function->decisions = notes_decisions(function->noted);
    forks_add_conditions(&(struct fork_context){.producer = unit->producer}, function);
    if (unit->coverage->selection.wants_terms)
        function->terms = terms_find(&function->graph, function->noted,
                                     text_cache_lines(unit->files->texts, function->source->path),
                                     unit->is_optimised);
}

static bool is_only_compilers(const struct unit_reading *unit, const struct share *share)
{
    const struct solved_function *function = share->function;
    const struct source_line_places *line = share->line;
    if (function->noted->is_made_up &&
        (line->line == function->noted->first_line ||
         line == &function->graph.lines[function->graph.line_count - 1]))
        return true;
    return function->ordinary_blocks && !line_has_block_among(line, function->ordinary_blocks) &&
           line_only_closes(text_cache_lines(unit->files->texts, share->source->path), line->line);
}

static void list_shares(struct unit_reading *unit, struct solved_function *function)
{
    const struct noted_function *noted = function->noted;
    for (size_t i = 0; i < function->graph.line_count; i++) {
        const struct source_line_places *line = &function->graph.lines[i];
        if (line->line > SOURCE_LAST_LINE) {
            unit->files->has_lines_past_limit = true;
            break;
        }
        struct share share = {text_equal(line->file, noted->file) ? function->source
                                                                  : source_named(unit, line->file),
                              line, function, function->graph.by_clang};
        share.is_apart |= function->is_apart && share.source == function->source &&
                          line->line >= noted->first_line && line->line <= noted->last_line;
        if (share.source && !(share.is_apart && function->is_only_deleting) &&
            !is_only_compilers(unit, &share))
            unit->shares[unit->share_count++] = share;
    }
}

static int compare_shares(const void *left, const void *right)
{
    const struct share *one = left;
    const struct share *other = right;
    ORDER_BY((uintptr_t)one->source, (uintptr_t)other->source);
    ORDER_BY(one->line->line, other->line->line);
    ORDER_BY(other->is_apart, one->is_apart);
    ORDER_BY((uintptr_t)one->function, (uintptr_t)other->function);
    return order_of((uintptr_t)one->line, (uintptr_t)other->line);
}

/* Without the source's text, it is gcov's. */
static uint64_t count_of_share(const struct unit_reading *unit, const struct share *share)
{
    const struct solved_function *function = share->function;
    const struct flow_graph *graph = &function->graph;
    const int64_t *flow = function->corrected.flow;
    uint64_t count = (uint64_t)flow_corrected_count(graph, &function->corrected, share->line);
    if (count)
        return count - (uint64_t)line_entries_by_other_jumps(share, unit->files->texts);
    if (!function->ordinary_blocks || function->corrected.count || share->source->missing)
        return 0;
    count = line_count_of_last_block(graph, flow, share->line);
    return count ? count
                 : line_count_in_passing(graph, flow, share->line, function->ordinary_blocks);
}

static void add_doubts(const struct share *share, uint64_t count)
{
    const struct solved_function *function = share->function;
    const struct corrected_flow *corrected = &function->corrected;
    uint32_t line = share->line->line;
    uint64_t unplaced =
        (line == function->noted->first_line ? 0 : corrected->given_up) +
        (corrected->doubts ? corrected->doubts[share->line - function->graph.lines] : 0);
    source_add_doubt(share->source, (struct doubt){unplaced, line, line, DOUBT_UNPLACED});
    if (function->proved_blocks && !line_has_block_among(share->line, function->proved_blocks))
        source_add_doubt(share->source, (struct doubt){count, line, line, DOUBT_RACED});
    if (function->finished_blocks && line != function->noted->first_line &&
        !line_has_block_among(share->line, function->finished_blocks))
        source_add_doubt(share->source, (struct doubt){count, line, line, DOUBT_UNFINISHED});
    if (function->open_lines && function->open_lines[share->line - function->graph.lines])
        source_add_doubt(share->source, (struct doubt){count ? count : 1, line, line,
                                                       count ? DOUBT_NO_COUNTERS : DOUBT_TOO_LOW});
}

/* Where a line ends some function's block, a function that only passes through it counts nothing,
 * unless gcc may have inlined all that ran of it there. */
static void add_line(const struct unit_reading *unit, const struct share *shares, size_t count)
{
    uint64_t sums[2] = {0};
    bool has_blocks = false;
    for (const struct share *share = shares; share < shares + count; share++) {
        const struct solved_function *function = share->function;
        bool owns = flow_graph_owns_blocks(&function->graph, share->line);
        uint64_t own = count_of_share(unit, share);
        sums[owns] += own;
        has_blocks |= owns;
        add_doubts(share, own);
        if (own && unit->list->is_optimised && line_has_moved_out_of_arm(share, unit->files->texts))
            source_add_doubt(share->source, (struct doubt){own, share->line->line,
                                                           share->line->line, DOUBT_OPTIMISED});
    }
    if (unit->list->is_optimised && !sums[1])
        has_blocks = false;
    struct adjustment which = {.file = shares->line->file, .line = shares->line->line};
    source_add_line(shares->source,
                    (struct line){.count = (uint64_t)flow_adjust(unit->files->corrections, which,
                                                                 (int64_t)sums[has_blocks]),
                                  .line = which.line});
}

/* Follows the functions that hold the lines, which are asked for in order. */
struct nesting {
    const struct solved_function **open;
    size_t depth, next;
};

static const struct solved_function *
function_around(const struct unit_reading *unit, struct nesting *nesting, const struct share *share)
{
    struct solved_function here = {.noted =
                                       &(struct noted_function){.first_line = share->line->line},
                                   .source = share->source};
    for (; nesting->next < unit->function_count &&
           compare_starts(unit->functions[nesting->next], &here) <= 0;
         nesting->next++)
        if (!unit->functions[nesting->next]->is_apart)
            nesting->open[nesting->depth++] = unit->functions[nesting->next];
    for (; nesting->depth; nesting->depth--) {
        const struct solved_function *function = nesting->open[nesting->depth - 1];
        if (function->source == share->source && function->noted->last_line >= share->line->line)
            return function;
    }
    return NULL;
}

static void add_lines(const struct unit_reading *unit)
{
    struct share *shares = unit->shares;
    struct nesting nesting = {.open = (const struct solved_function **)arena_allocate(
                                  unit->function_count, sizeof(void *))};
    array_sort(shares, unit->share_count, sizeof *shares, compare_shares);
    for (size_t first = 0, end = 1; first < unit->share_count; first = end++) {
        const struct share *share = &shares[first];
        while (!share->is_apart && end < unit->share_count && shares[end].source == share->source &&
               shares[end].line->line == share->line->line)
            end++;
        add_line(unit, share, end - first);
        forks_add_branches(&(struct fork_context){unit->producer, unit->files->corrections,
                                                  unit->list->is_optimised},
                           share, end - first,
                           share->is_apart ? share->function
                                           : function_around(unit, &nesting, share));
    }
}

static void meet_main(const struct unit_reading *unit, const struct noted_function *function)
{
    struct origin origin = unit->origin;
    origin.name = function->file;
    unit->files->has_main = true;
    unit->files->lacks_main_source = source_was_removed(coverage_locate(unit->coverage, &origin));
}

static void add_unit(struct unit_reading *unit, struct solved_function *functions, size_t count)
{
    size_t line_count = 0;
    unit->functions = (struct solved_function **)arena_allocate(count, sizeof(void *));
    for (struct solved_function *function = functions; function < functions + count; function++) {
        if (text_equal(function->noted->name, "main"))
            meet_main(unit, function->noted);
        line_count += function->graph.line_count;
        function->source = source_named(unit, function->noted->file);
        if (function->source && !function->noted->is_made_up)
            unit->functions[unit->function_count++] = function;
    }
    find_groups(unit);
    for (size_t i = 0; i < unit->function_count; i++) {
        add_function(unit, unit->functions[i]);
        add_conditions(unit, unit->functions[i]);
    }
    unit->shares = arena_allocate(line_count, sizeof *unit->shares);
    for (size_t i = 0; i < count; i++)
        list_shares(unit, &functions[i]);
    add_lines(unit);
    map_free(&unit->sources);
}

static void add_command(const struct unit_reading *unit, const struct source_list *list)
{
    struct coverage *coverage = unit->coverage;
    coverage->is_filtered |= list->is_filtered;
    coverage->is_optimised |= unit->is_optimised && !list->keeps_functions;
    for (size_t i = 0; i < list->include_folders.count && !coverage->selection.wants_only_hits;
         i++) {
        struct origin origin = unit->origin;
        origin.name = list->include_folders.items[i];
        coverage_add_include_folder(coverage, &origin);
    }
}

const char *unit_counts_add(struct coverage *coverage, struct unit_files *files)
{
    struct notes notes;
    const char *problem = notes_read(files->notes, &notes);
    if (!problem && files->counts.size)
        problem = notes_find_counters(&notes, files->counts);
    if (problem)
        return problem;
    struct build build = {0};
    struct unit_reading unit = {.coverage = coverage,
                                .files = files,
                                .list = &notes.sources,
                                .origin = {.folder = notes.folder, .build = &build},
                                .producer = gcov_is_clang(notes.version)
                                                ? PRODUCER_CLANG_GCOV
                                                : (unsigned)gcov_major(notes.version)};
    /* A .gcno without a list may be of any build. */
    unit.is_optimised =
        !gcov_is_clang(notes.version) && (notes.sources.is_optimised || !notes.sources.is_present);
    struct solved_function *functions = arena_allocate(notes.count, sizeof *functions);
    const struct left_calls *left = left_calls_of_unit(coverage, &notes, files);
    size_t count = 0;
    for (const struct noted_function *noted = notes.functions;
         noted < notes.functions + notes.count; noted++) {
        functions[count] = (struct solved_function){.noted = noted};
        if (!solve(&unit, &functions[count], left ? &left[noted - notes.functions] : NULL))
            return NOTES_DAMAGED;
        count += !noted->is_made_up || is_coroutine_body(noted);
    }
    build = build_open(files->gcno, notes.folder, &notes.sources);
    add_unit(&unit, functions, count);
    add_command(&unit, &notes.sources);
    build_close(&build);
    return NULL;
}
