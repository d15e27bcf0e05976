#include "tool/death/correct/located_calls.h"

#include "base/arena.h"
#include "tool/death/correct/block_exits.h"
#include "tool/death/correct/discarded_arms.h"
#include "tool/death/correct/hidden_handlers.h"
#include "tool/source/brackets.h"

#include <stdlib.h>
#include <string.h>

/* The optimiser puts a dot and more after the names of the copies that it makes. `plain_names` is
 * made on first use. */
static bool has_counters(const char *symbol, struct names names, struct map *plain_names)
{
    for (size_t i = 0, count = plain_names->count ? 0 : names.count; i < count; i++)
        map_add(plain_names, text_bytes(name_without_unit(names.items[i].name)));
    return !*symbol || map_get(plain_names, text_bytes(text_field(symbol, "", ".")));
}

static int compare_calls(const void *left, const void *right)
{
    const struct located_call *one = left;
    const struct located_call *other = right;
    ORDER_BY((uintptr_t)one->source, (uintptr_t)other->source);
    ORDER_BY(one->place, other->place);
    return order_of(other->is_running, one->is_running);
}

/* One source may have had several names. */
static void add_up(struct located_calls *calls)
{
    size_t kept = 0;
    array_sort(calls->items, calls->count, sizeof *calls->items, compare_calls);
    for (size_t i = 0; i < calls->count; i++) {
        if (kept && compare_calls(&calls->items[kept - 1], &calls->items[i]) == 0) {
            calls->items[kept - 1].count += calls->items[i].count;
            calls->items[kept - 1].handled += calls->items[i].handled;
        } else {
            calls->items[kept++] = calls->items[i];
        }
    }
    calls->count = kept;
}

struct located_calls calls_locate(struct corrections *corrections, struct coverage *coverage,
                                  struct build *build, struct names names)
{
    struct located_calls calls = {0};
    struct map plain_names = {0};
    for (size_t i = 0; i < corrections->sum.call_count; i++) {
        const struct unfinished_call *call = &corrections->sum.calls[i];
        if (!call->line && call->count && has_counters(call->symbol, names, &plain_names)) {
            void **place =
                map_place(&calls.without_lines, text_bytes(text_field(call->symbol, "", ".")));
            if (call->count > 0) /* a second return makes no line seem to have run */
                *place = (void *)((uintptr_t)*place + (uintptr_t)call->count);
            corrections_give_up(corrections, call->count);
        }
        struct origin origin = {call->folder, call->name, build, OWN_SOURCE};
        struct source *source =
            call->line && call->count ? coverage_source(coverage, &origin) : NULL;
        bool is_handler = text_equal(call->symbol, HANDLER_SYMBOL);
        if (source)
            *ARENA_PUSH(calls.items, calls.count) =
                (struct located_call){.source = source,
                                      .place = PLACE_AT(call->line, call->column),
                                      .is_running = call->is_running,
                                      .count = is_handler ? 0 : call->count,
                                      .handled = is_handler ? -call->count : 0};
    }
    map_free(&plain_names);
    add_up(&calls);
    return calls;
}

/* The index of the first call at the place or after it. */
static size_t position_of(struct located_calls calls, const struct source *source, uint64_t place)
{
    struct located_call wanted = {
        .source = (struct source *)source, .place = place, .is_running = true};
    size_t low = 0;
    for (size_t high = calls.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_calls(&calls.items[middle], &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct extent {
    uint64_t start, end;
};

static struct extent extent_of(const struct function_map *map)
{
    const struct mapped_file *main = &map->files[map->main];
    struct extent extent = {0};
    for (const struct region *region = main->regions; region < main->regions + main->count;
         region++) {
        if (region->kind <= REGION_EXPANSION && !LINE_OF(extent.start))
            extent.start = region->start;
        if (region->end > extent.end)
            extent.end = region->end;
    }
    return extent;
}

void calls_meet_function(struct located_calls calls, const struct function_map *map,
                         const struct source *source)
{
    struct extent extent = extent_of(map);
    for (size_t i = position_of(calls, source, 0);
         i < calls.count && calls.items[i].source == source && !calls.items[i].is_in_mapped_file;
         i++)
        calls.items[i].is_in_mapped_file = true;
    for (size_t i = position_of(calls, source, extent.start); i > 0; i--) {
        struct located_call *call = &calls.items[i - 1];
        if (call->source != source || (call->next_start && call->next_start <= extent.start))
            break;
        call->next_start = extent.start;
    }
    for (size_t i = position_of(calls, source, extent.start),
                end = position_of(calls, source, extent.end);
         i < end; i++) {
        if (extent.start > calls.items[i].home) {
            calls.items[i].home = extent.start;
            calls.items[i].last_line = LINE_OF(extent.end);
            calls.items[i].instances = 0;
        }
        calls.items[i].instances += calls.items[i].home == extent.start;
    }
}

int64_t calls_between(struct located_calls calls, const struct source *source, uint64_t start,
                      uint64_t end)
{
    int64_t count = 0;
    for (size_t i = position_of(calls, source, start), last = position_of(calls, source, end);
         i < last; i++)
        if (calls.items[i].home < start)
            count += calls.items[i].count;
    return count;
}

/* The code that an attribute such as #[test] adds has no counters, and the place of the function's
 * signature. */
static bool is_in_signature(const struct source_lines *text, uint64_t start, uint64_t place)
{
    bool is_named = false;
    if (text->language != LANGUAGE_RUST)
        return false;
    for (const char *word; *(word = word_take(text, &start, UINT64_MAX)) && *word != '{';) {
        if (*word == '|' || *word == ';')
            return false;
        is_named |= text_equal(word, "fn");
    }
    return is_named && place < start;
}

/* A constructor calls those of its members before its first region, though that is counted first.
 */
static void move_calls_in_head(struct located_calls calls, const struct source *source,
                               const struct source_lines *text, struct extent extent)
{
    for (size_t i = position_of(calls, source, extent.start); i > 0; i--) {
        struct located_call *call = &calls.items[i - 1];
        uint64_t place = call->place;
        if (call->source != source || call->next_start != extent.start || call->is_running ||
            call->home || text->language != LANGUAGE_C)
            return;
        for (const char *word; *(word = word_take(text, &place, extent.start));)
            if (*word == ';')
                return;
        call->place = call->home = extent.start;
        call->last_line = LINE_OF(extent.end);
        call->is_running = true;
    }
}

/* Then it is a call of another instance of the template. */
static bool is_in_discarded_arm(const struct mapped_file *main, const struct mapped_file *arms,
                                uint64_t place)
{
    for (const struct region *region = main->regions; region < main->regions + main->count;
         region++)
        if (region->kind == REGION_SKIPPED && COLUMN_OF(region->start) > 1 &&
            region->start <= place && place < region->end)
            return true;
    for (const struct region *region = arms->regions; region < arms->regions + arms->count;
         region++)
        if (region->start <= place && place < region->end)
            return true;
    return false;
}

static void correct(struct located_calls calls, struct function_map *map,
                    const struct source *source, struct text_cache *texts, bool is_trial)
{
    struct extent extent = extent_of(map);
    const struct source_lines *text = text_cache_lines(texts, source->path);
    move_calls_in_head(calls, source, text, extent);
    struct located_call **own = NULL;
    struct mapped_file arms = {0};
    bool has_arms = false;
    size_t count = 0;
    for (size_t i = position_of(calls, source, extent.start),
                end = position_of(calls, source, PLACE_AT(LINE_OF(extent.end) + 1, 0));
         i < end; i++) {
        struct located_call *call = &calls.items[i];
        if (call->home == extent.start && !call->is_running &&
            is_in_signature(text, extent.start, call->place))
            call->count = 0;
        if (call->home == extent.start && call->handled > 0)
            hidden_handlers_settle(call, calls.items + end, map, text);
        if (call->home != extent.start || !call->count)
            continue;
        if (!has_arms && text->language == LANGUAGE_C)
            discarded_arms_add(&arms, &map->files[map->main], text);
        has_arms = true;
        if (is_in_discarded_arm(&map->files[map->main], &arms, call->place))
            continue;
        own = (struct located_call **)arena_grow((void *)own, count, sizeof(void *));
        own[count++] =
            is_trial ? memcpy(arena_allocate(1, sizeof *call), call, sizeof *call) : call;
    }
    if (!is_trial)
        block_exits_of_constant_ifs(map, text, texts, &own, &count);
    if (count)
        regions_correct(map, own, count, text);
}

void calls_correct_function(struct located_calls *calls, struct function_map *map, const char *name,
                            struct source *source, struct text_cache *texts)
{
    struct extent extent = extent_of(map);
    uint64_t unplaced = calls->lost + (uintptr_t)map_get(&calls->without_lines,
                                                         text_bytes(name_without_unit(name)));
    source_add_doubt(source, (struct doubt){unplaced, LINE_OF(extent.start) + 1,
                                            LINE_OF(extent.end), DOUBT_UNPLACED});
    if (calls->count)
        constructors_meet(&calls->constructors,
                          (struct constructor){name_without_unit(name), source,
                                               LINE_OF(extent.start), LINE_OF(extent.end)});
    correct(*calls, map, source, texts, false);
}

struct mapped_file calls_try_function(struct located_calls calls, struct function_map *map,
                                      const struct source *source, struct text_cache *texts)
{
    struct mapped_file before = map->files[map->main];
    correct(calls, map, source, texts, true);
    struct mapped_file after = map->files[map->main];
    map->files[map->main] = before;
    return after;
}

/* Running code that is in no function is at the name of one that has counted nothing yet. */
void calls_finish(struct located_calls *calls, struct corrections *corrections,
                  struct text_cache *texts)
{
    for (const struct located_call *call = calls->items; call < calls->items + calls->count;
         call++) {
        if (call->is_in_mapped_file && (call->home || !call->is_running)) {
            corrections_give_up(corrections, call->count);
            corrections_give_up(corrections, call->is_guess);
        }
        if (call->count > 0)
            source_add_doubt(call->source,
                             (struct doubt){(uint64_t)call->count, LINE_OF(call->place) + 1,
                                            call->last_line, DOUBT_UNPLACED});
        if (call->count > 0 && !call->home)
            constructors_doubt(&calls->constructors, call,
                               text_cache_lines(texts, call->source->path));
    }
    free(calls->constructors.items);
    corrections->unplaced += calls->lost;
    map_free(&calls->without_lines);
}
