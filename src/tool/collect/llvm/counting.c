#include "tool/collect/llvm/counting.h"

#include "base/arena.h"
#include "base/path.h"
#include "format/hash.h"
#include "tool/collect/llvm/discarded_arms.h"
#include "tool/collect/llvm/macro_arguments.h"
#include "tool/collect/system_headers.h"
#include "tool/read/covmap/digests.h"

#include <string.h>

enum {
    ORDINAL_SHIFT = 40
};

struct counting counting_start(struct coverage *coverage, struct text_cache *texts,
                               const char *binary, const struct mapping *mapping)
{
    struct source_list sources = {0};
    if (!coverage->selection.wants_only_hits)
        sources = digests_read(&mapping->object);
    return (struct counting){
        .coverage = coverage, .texts = texts, .build = build_open(binary, "", &sources)};
}

/* Stable rustc has no branches. */
static unsigned measures_of(const struct source *source)
{
    unsigned all = MEASURES_OF_GCOV | 1U << MEASURE_REGIONS;
    return text_ends(source->path, ".rs") ? all & ~(1U << MEASURE_BRANCHES) : all;
}

static struct source *source_of(struct counting *counting, const struct mapped_unit *unit,
                                const char *name)
{
    static struct source unwanted;
    void **place = map_place(&counting->sources, KEY_OF(name));
    if (!*place)
        *place = coverage_source(counting->coverage,
                                 &(struct origin){unit->files.items[0], name, &counting->build,
                                                  system_headers_judge(name)});
    if (!*place)
        *place = &unwanted;
    struct source *source = *place;
    if (source != &unwanted && !(source->measures & 1U << MEASURE_REGIONS))
        source->measures |= measures_of(source);
    if (source->threads < counting->threads)
        source->threads = counting->threads;
    return *place == &unwanted ? NULL : *place;
}

/* Where a branch or a decision is, and what tells it from others there. */
struct fork {
    uint32_t line, column;
    uint64_t key;
};

/* A walk through a function's regions, and through each macro where it is used. */
struct walk {
    const struct function_map *map;
    struct source *source;
    struct bitmap bitmap;
    uint64_t ordinal; /* within the outermost macro */
    struct open_decision {
        struct decision decision;
        struct fork fork;
    } *open;
    size_t depth;
    bool damaged;
};

/* What is in a macro counts for the line that uses the macro. `use` is that place, or 0. */
static struct fork fork_of(struct walk *walk, const struct region *region, uint64_t use,
                           uint64_t path)
{
    uint64_t place = use ? use : region->start;
    uint64_t hash = hash_number(hash_number(path, region->start), region->end);
    return (struct fork){LINE_OF(place), COLUMN_OF(place),
                         (use ? ++walk->ordinal << ORDINAL_SHIFT : 0) |
                             hash >> (64 - ORDINAL_SHIFT)};
}

/* The side that a constant condition never takes has no counter. */
static void add_branches(const struct walk *walk, const struct region *region, struct fork fork)
{
    for (uint32_t side = 0; side < 2; side++)
        if (region->terms[side] != TERM_ZERO)
            source_add_branch(walk->source,
                              (struct branch){(uint64_t)region->counts[side], fork.line,
                                              fork.column, fork.key, side, false, false});
}

static void close_decision(struct walk *walk)
{
    const struct open_decision *open = &walk->open[--walk->depth];
    struct fork fork = open->fork;
    struct list vectors = {0};
    walk->damaged |= !decision_vectors(&open->decision, walk->bitmap, &vectors);
    for (uint32_t i = 0; i < open->decision.found; i++) {
        const struct region *condition = open->decision.conditions[i];
        if (condition->terms[0] != TERM_ZERO && condition->terms[1] != TERM_ZERO)
            source_add_condition(walk->source,
                                 (struct condition){0, fork.line, fork.column, fork.key, i});
    }
    for (size_t i = 0; i < vectors.count; i++)
        source_add_vector(walk->source, (struct test_vector){0, fork.line, fork.column, fork.key,
                                                             vectors.items[i]});
}

static void open_decision(struct walk *walk, const struct region *region, struct fork fork)
{
    const struct region **conditions =
        (const struct region **)arena_allocate(region->condition_count, sizeof(void *));
    *ARENA_PUSH(walk->open, walk->depth) = (struct open_decision){{region, conditions, 0}, fork};
}

/* A decision that has a condition in a system header's macro is never complete, and is left out. */
static void add_condition(struct walk *walk, const struct region *region)
{
    for (; walk->depth; walk->depth--) {
        struct decision *decision = &walk->open[walk->depth - 1].decision;
        if ((uint32_t)region->condition >= decision->region->condition_count ||
            decision->conditions[region->condition])
            continue;
        decision->conditions[region->condition] = region;
        if (++decision->found == decision->region->condition_count)
            close_decision(walk);
        return;
    }
}

static void walk_file(struct walk *walk, const struct mapped_file *file, uint64_t use,
                      uint64_t path)
{
    for (size_t first = 0, end = 0; first < file->count; first = end) {
        while (end < file->count && file->regions[end].start == file->regions[first].start)
            end++;
        for (const struct region *region = file->regions + first; region < file->regions + end;
             region++)
            if (region->kind == REGION_DECISION)
                open_decision(walk, region, fork_of(walk, region, use, path));
        for (const struct region *region = file->regions + first; region < file->regions + end;
             region++) {
            if (region_is_branch(region))
                add_branches(walk, region, fork_of(walk, region, use, path));
            if (region->kind == REGION_CONDITION)
                add_condition(walk, region);
        }
        for (const struct region *region = file->regions + first; region < file->regions + end;
             region++) {
            if (!use)
                walk->ordinal = 0;
            if (region->kind == REGION_EXPANSION)
                walk_file(walk, &walk->map->files[region->expanded], use ? use : region->start,
                          hash_number(path, region->start));
        }
    }
}

/* clang may store a macro's regions but not where it is used. Its branches then count for the line
 * that defines it, apart from those of every other use. */
static void walk_unplaced_macros(struct counting *counting, const struct mapped_function *function,
                                 const struct function_map *map, const struct function *owner)
{
    for (size_t i = 0; i < map->file_count; i++) {
        if (i == map->main || map->files[i].user)
            continue;
        struct walk walk = {.map = map,
                            .source = source_of(counting, function->unit, map->files[i].name)};
        const char *home = path_base(map->files[map->main].name);
        if (walk.source)
            walk_file(&walk, &map->files[i], 0,
                      hash_bytes(hash_number(owner->line, i), home, strlen(home)));
    }
}

/* Returns how many counts were negative. */
static size_t limit_counts(const struct mapped_file *file, bool only_marks)
{
    size_t negative = 0;
    for (struct region *region = file->regions; region < file->regions + file->count; region++) {
        for (int side = 0; side < 2; side++) {
            int64_t *count = &region->counts[side];
            negative += *count < 0 && (region->kind == REGION_CODE || region_is_branch(region));
            if (*count < 0 || only_marks)
                *count = *count > 0;
        }
    }
    return negative;
}

static struct function function_of(const struct mapped_file *main, const char *name)
{
    struct function function = {.producer = PRODUCER_CLANG,
                                .in_macro = IN_MACRO_IF_DEFINED_THERE,
                                .name = name_without_unit(name)};
    for (const struct region *region = main->regions; region < main->regions + main->count;
         region++) {
        if (region->kind > REGION_EXPANSION)
            continue;
        if (!function.line) {
            function.line = LINE_OF(region->start);
            function.column = COLUMN_OF(region->start);
            function.count = (uint64_t)region->counts[0];
        }
        if (LINE_OF(region->end) > function.end_line)
            function.end_line = LINE_OF(region->end);
    }
    return function;
}

/* A macro's first region is the one of its use. */
static void add_macro_spans(struct source *source, const struct function_map *map,
                            const struct mapped_file *file, struct code_span *use, bool is_first)
{
    for (const struct region *region = file->regions; region < file->regions + file->count;
         region++) {
        bool has_own = region->kind == REGION_CODE && !(is_first && region == file->regions);
        if (region->kind == REGION_EXPANSION)
            add_macro_spans(source, map, &map->files[region->expanded], use,
                            is_first && region == file->regions);
        if (has_own) {
            use->ordinal++;
            use->count = (uint64_t)region->counts[0];
            source_add_span(source, *use);
        }
    }
}

static void add_spans(struct source *source, const struct function_map *map)
{
    const struct mapped_file *main = &map->files[map->main];
    for (const struct region *region = main->regions; region < main->regions + main->count;
         region++) {
        struct code_span span = {.line = LINE_OF(region->start),
                                 .column = COLUMN_OF(region->start),
                                 .end_line = LINE_OF(region->end),
                                 .end_column = COLUMN_OF(region->end),
                                 .count = (uint64_t)region->counts[0]};
        if (region->kind <= REGION_EXPANSION)
            source_add_span(source, span);
        if (region->kind == REGION_EXPANSION)
            add_macro_spans(source, map, &map->files[region->expanded], &span, true);
    }
}

static bool has_run(struct function_counts counts)
{
    for (size_t i = 0; counts.counters && i < counts.count; i++)
        if (counts.counters[i])
            return true;
    return false;
}

/* A constructor whose body is a try block has another counter than the first at its entry. */
static bool ran_without_entry(const struct function *function, struct function_counts counts)
{
    return counts.counters && has_run(counts) && !counts.counters[0] && !function->count;
}

void counting_place_calls(struct counting *counting, const struct mapped_function *function)
{
    struct arena_mark mark = arena_mark();
    struct function_map map;
    if (!mapping_is_unused(function) && function_map_read(function, &map))
        calls_meet_function(counting->corrector.unfinished, &map,
                            source_of(counting, function->unit, map.files[map.main].name));
    arena_release(mark);
}

static void correct(struct counting *counting, struct function_map *map, const char *name,
                    struct source *home, const uint64_t *counters)
{
    struct try_context *corrector = &counting->corrector;
    struct located_calls calls = corrector->unfinished;
    corrector->source = home;
    corrector->texts = counting->texts;
    corrector->binary = counting->build.path;
    try_blocks_mend(corrector, map, counters);
    calls_correct_function(calls, map, name, home, counting->texts);
}

/* A race loses counts but never all of one counter's, so only a difference can seem to have run. */
static void doubt_differences(const struct function_map *map, const uint64_t *counters)
{
    for (const struct mapped_file *file = map->files; file < map->files + map->file_count; file++) {
        for (struct region *region = file->regions; region < file->regions + file->count;
             region++) {
            struct arena_mark mark = arena_mark();
            const int64_t *weights =
                region->counts[0] > 0 ? function_map_weights(map, region->terms[0]) : NULL;
            for (size_t i = 0; weights && i < map->counter_count; i++)
                region->is_in_doubt |= weights[i] < 0 && counters[i];
            arena_release(mark);
        }
    }
}

static void add_lines(struct counting *counting, const struct mapped_unit *unit,
                      const struct function_map *map, const char *name)
{
    static const struct source_lines unknown;
    const struct source_lines **texts =
        (const struct source_lines **)arena_allocate(map->file_count, sizeof(void *));
    struct source **sources = (struct source **)arena_allocate(map->file_count, sizeof(void *));
    for (size_t i = 0; i < map->file_count; i++) {
        sources[i] = source_of(counting, unit, map->files[i].name);
        texts[i] = sources[i] ? text_cache_lines(counting->texts, sources[i]->path) : &unknown;
    }
    const struct proofs *proofs = counting->threads ? proofs_find(map, texts) : NULL;
    for (size_t i = map->file_count; i-- > 0;) {
        const struct mapped_file *file = &map->files[i];
        if (!sources[i])
            continue;
        struct mapped_file more = macro_arguments_find(map, i, texts);
        discarded_arms_add(&more, file, texts[i]);
        struct line_sweep sweep = line_sweep_start(file, texts[i], &more);
        bodies_add(&counting->bodies, sources[i], &sweep, proofs ? &proofs[i] : NULL);
        /* A macro may start with the end of a statement that was left, and still go on. */
        if (file->user && !file->user->counts[0])
            ((struct region *)file->user)->counts[0] = (int64_t)sweep.highest;
    }
    coroutines_meet(&counting->coroutines, name, sources[map->main], &map->files[map->main],
                    texts[map->main]);
}

bool counting_add(struct counting *counting, const struct mapped_function *function,
                  const char *name, struct function_counts counts)
{
    const struct selection *selection = &counting->coverage->selection;
    if ((selection->wants_only_hits && !has_run(counts)) || name_is_documentation_test(name))
        return true;
    struct arena_mark mark = arena_mark();
    struct function_map map;
    if (!function_map_read(function, &map) || (counts.counters && counts.count < map.counter_count))
        return false;
    if (counts.counters)
        function_map_count(&map, counts.counters);
    if (counts.counters && counting->has_raced)
        doubt_differences(&map, counts.counters);
    bool is_unused = mapping_is_unused(function);
    struct source *home = source_of(counting, function->unit, map.files[map.main].name);
    if (home && !counting->only_marks && has_run(counts))
        correct(counting, &map, name, home, counts.counters);
    for (const struct mapped_file *file = map.files; file < map.files + map.file_count; file++) {
        size_t negative = limit_counts(file, counting->only_marks);
        struct source *source = source_of(counting, function->unit, file->name);
        if (source && !is_unused)
            source->wrapped_counts += negative;
    }
    if (!is_unused)
        add_lines(counting, function->unit, &map, name_without_unit(name));
    struct function own = function_of(&map.files[map.main], name);
    struct walk walk = {.map = &map, .source = home, .bitmap = counts.bitmap};
    if (home && own.line && !selection->wants_only_hits) {
        own.is_unused = is_unused;
        home->in_flight |= ran_without_entry(&own, counts);
        source_add_function(home, own);
        add_spans(home, &map);
        walk_file(&walk, &map.files[map.main], 0, 0);
        walk_unplaced_macros(counting, function, &map, &own);
    }
    arena_release(mark);
    return !walk.damaged;
}

void counting_finish(struct counting *counting)
{
    bodies_commit(&counting->bodies, counting->has_raced ? DOUBT_RACED : DOUBT_NO_COUNTERS);
    coroutines_commit(&counting->coroutines);
    map_free(&counting->sources);
    build_close(&counting->build);
}
