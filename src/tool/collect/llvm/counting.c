#include "tool/collect/llvm/counting.h"

#include "base/arena.h"
#include "base/path.h"
#include "format/hash.h"
#include "tool/collect/llvm/forks.h"
#include "tool/collect/llvm/macro_arguments.h"
#include "tool/collect/llvm/unevaluated.h"
#include "tool/collect/system_headers.h"
#include "tool/death/correct/discarded_arms.h"

#include <string.h>

struct counting counting_start(struct coverage *coverage, struct text_cache *texts,
                               struct build *build)
{
    return (struct counting){.coverage = coverage, .texts = texts, .build = build};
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
                                 &(struct origin){unit->files.items[0], name, counting->build,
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

/* clang may store a macro's regions but not where it is used. Its branches then count for the line
 * that defines it, apart from those of every other use. */
static void add_unplaced_macros(struct counting *counting, const struct mapped_unit *unit,
                                struct fork_context context, const struct function *owner)
{
    const struct function_map *map = context.map;
    const char *home = path_base(map->files[map->main].name);
    context.bitmap = (struct bitmap){0};
    for (size_t i = 0; i < map->file_count; i++) {
        if (i == map->main || map->files[i].user)
            continue;
        context.source = source_of(counting, unit, map->files[i].name);
        if (context.source)
            forks_add(context, i, hash_bytes(hash_number(owner->line, i), home, strlen(home)));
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

/* A system header's macro has written all of it. The functions of that kind that are used may have
 * no mapping at all. */
static bool has_no_text(const struct function_map *map)
{
    const struct mapped_file *main = &map->files[map->main];
    return main->count == 1 && main->regions->start == main->regions->end;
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

bool counting_wants(struct counting *counting, const struct mapped_function *function)
{
    struct arena_mark mark = arena_mark();
    struct function_map map;
    bool is_wanted = !function_map_read(function, &map);
    for (size_t i = 0; !is_wanted && i < map.file_count; i++)
        is_wanted = source_of(counting, function->unit, map.files[i].name) != NULL;
    arena_release(mark);
    return is_wanted;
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
    corrector->source = home;
    corrector->texts = counting->texts;
    corrector->binary = counting->build->path;
    try_blocks_mend(corrector, map, counters);
    calls_correct_function(&corrector->unfinished, map, name, home, counting->texts);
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

static const struct source_lines *const *
texts_of(struct counting *counting, const struct mapped_unit *unit, const struct function_map *map)
{
    static const struct source_lines unknown;
    const struct source_lines **texts =
        (const struct source_lines **)arena_allocate(map->file_count, sizeof(void *));
    for (size_t i = 0; i < map->file_count; i++) {
        const struct source *source = source_of(counting, unit, map->files[i].name);
        texts[i] = source ? text_cache_lines(counting->texts, source->path) : &unknown;
    }
    return texts;
}

static void add_lines(struct counting *counting, const struct mapped_unit *unit,
                      const struct function_map *map, const struct source_lines *const *texts,
                      const char *name)
{
    struct source **sources = (struct source **)arena_allocate(map->file_count, sizeof(void *));
    for (size_t i = 0; i < map->file_count; i++)
        sources[i] = source_of(counting, unit, map->files[i].name);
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
    const struct source_lines *const *texts = texts_of(counting, function->unit, &map);
    if (!is_unused)
        add_lines(counting, function->unit, &map, texts, name_without_unit(name));
    struct function own = function_of(&map.files[map.main], name);
    struct fork_context forks = {&map, texts, home, counts.bitmap, selection->wants_terms};
    bool is_sound = true;
    if (home && own.line && !selection->wants_only_hits && !(is_unused && has_no_text(&map))) {
        own.is_unused = is_unused;
        home->in_flight |= ran_without_entry(&own, counts);
        source_add_function(home, own);
        unevaluated_skip(&map, counts.counters, texts);
        add_spans(home, &map);
        is_sound = forks_add(forks, map.main, 0);
        add_unplaced_macros(counting, function->unit, forks, &own);
    }
    arena_release(mark);
    return is_sound;
}

void counting_finish(struct counting *counting)
{
    bodies_commit(&counting->bodies, counting->has_raced ? DOUBT_RACED : DOUBT_NO_COUNTERS);
    coroutines_commit(&counting->coroutines);
    map_free(&counting->sources);
}
