#include "tool/death/correct/try_blocks.h"

#include "base/arena.h"
#include "base/path.h"
#include "tool/death/correct/block_exits.h"
#include "tool/source/brackets.h"

#include <string.h>

struct try_statement {
    const struct region *block, *first_handler;
    uint64_t end;
    bool has_handled;
};

static bool is_in_branch(const struct function_map *map, uint32_t term)
{
    for (const struct mapped_file *file = map->files; file < map->files + map->file_count; file++)
        for (size_t i = 0; i < file->count; i++)
            if (region_is_branch(&file->regions[i]) && file->regions[i].terms[0] == term)
                return true;
    return false;
}

/* A handler has a counter that no branch has. Most functions have none, and need no text. */
static bool may_have_idle_handler(const struct function_map *map)
{
    const struct mapped_file *main = &map->files[map->main];
    for (const struct region *region = main->regions + 1; region < main->regions + main->count;
         region++)
        if (region->kind == REGION_CODE && !region->counts[0] &&
            function_map_counter(region->terms[0]) != SIZE_MAX &&
            !is_in_branch(map, region->terms[0]))
            return true;
    return false;
}

static const struct region *code_from(const struct mapped_file *main, uint64_t place)
{
    for (const struct region *region = main->regions; region < main->regions + main->count;
         region++)
        if (region->kind == REGION_CODE && region->start >= place)
            return region;
    return NULL;
}

static const struct region *handler_after(const struct mapped_file *main,
                                          const struct source_lines *text, uint64_t place)
{
    return text_equal(word_take(text, &place, UINT64_MAX), "catch") ? code_from(main, place) : NULL;
}

static int compare_ends(const void *left, const void *right)
{
    return order_of(((const struct try_statement *)left)->end,
                    ((const struct try_statement *)right)->end);
}

/* In the order of their ends. A block is the widest region that ends before a first `catch`. */
static size_t list_statements(const struct mapped_file *main, const struct source_lines *text,
                              struct try_statement **statements)
{
    size_t count = 0;
    struct map ends = {0};
    for (const struct region *region = main->regions + 1; region < main->regions + main->count;
         region++) {
        const struct region *handler =
            region->kind == REGION_CODE ? handler_after(main, text, region->end) : NULL;
        if (!handler || !map_add(&ends, KEY_OF(region->end)))
            continue;
        struct try_statement *statement = ARENA_PUSH(*statements, count);
        *statement = (struct try_statement){region, handler, 0, false};
        for (; handler && map_add(&ends, KEY_OF(handler->end));
             handler = handler_after(main, text, handler->end)) {
            statement->end = handler->end;
            statement->has_handled |= handler->counts[0] != 0;
        }
    }
    map_free(&ends);
    array_sort(*statements, count, sizeof **statements, compare_ends);
    return count;
}

/* Counters are numbered in the order of the text. The statement's own is the last before those
 * within it, of the ones that the map uses. SIZE_MAX if that belongs to earlier code. The
 * increment of a `for` is earlier in the text, but may have that counter. */
static size_t counter_after(const struct function_map *map, const struct source_lines *text,
                            const struct try_statement *statement, const bool *is_taken)
{
    const struct mapped_file *main = &map->files[map->main];
    size_t earlier = 0;
    size_t within = function_map_counter(statement->first_handler->terms[0]);
    bool *is_used = arena_allocate(map->counter_count, sizeof *is_used);
    function_map_mark_counters(map, is_used);
    for (const struct mapped_file *file = map->files; file < map->files + map->file_count; file++) {
        const struct region *use = function_map_outermost_use(map, file);
        for (const struct region *region = file->regions;
             region < file->regions + file->count && (use || file == main); region++) {
            size_t counter = function_map_counter(region->terms[0]);
            uint64_t start = (use ? use : region)->start;
            if (counter != SIZE_MAX && start <= statement->block->start && counter > earlier &&
                (use || region->kind != REGION_CODE || !bracket_closes_next(text, region->end)))
                earlier = counter;
            if (counter != SIZE_MAX && start < statement->end && start > statement->block->start)
                is_used[counter] = false;
        }
    }
    for (size_t counter = within; within != SIZE_MAX && counter-- > earlier + 1;)
        if (is_used[counter] && !is_taken[counter])
            return counter;
    return SIZE_MAX;
}

/* How often the block came to its end. */
static int64_t completions(const struct try_context *context, struct function_map *map,
                           const struct region *given, bool *is_certain)
{
    struct mapped_file corrected =
        calls_try_function(context->unfinished, map, context->source, context->texts);
    const struct mapped_file *main = &corrected;
    const struct region *block = &main->regions[given - map->files[map->main].regions];
    const struct source_lines *text = text_cache_lines(context->texts, context->source->path);
    int64_t count = block->counts[0] -
                    calls_between(context->unfinished, context->source, block->start, block->end);
    return count - block_exits(main, text, block, is_certain);
}

void try_blocks_mend(const struct try_context *context, struct function_map *map,
                     const uint64_t *counters)
{
    const struct mapped_file *main = &map->files[map->main];
    struct try_statement *statements = NULL;
    if (!map->counter_count || !counters[0] || !main->count ||
        text_matches_any(main->name, "*.c *.rs") || !may_have_idle_handler(map))
        return;
    const struct source_lines *text = text_cache_lines(context->texts, context->source->path);
    size_t count = list_statements(main, text, &statements);
    uint64_t *mended = memcpy(arena_allocate(map->counter_count, sizeof *mended), counters,
                              map->counter_count * sizeof *mended);
    bool *is_taken = arena_allocate(map->counter_count, sizeof *is_taken);
    for (const struct try_statement *statement = statements; statement < statements + count;
         statement++) {
        size_t counter = counter_after(map, text, statement, is_taken);
        if (counter == SIZE_MAX)
            continue;
        is_taken[counter] = true;
        bool is_certain = context->knows_all_calls;
        int64_t ends = statement->has_handled || mended[counter]
                           ? 0
                           : completions(context, map, statement->block, &is_certain);
        enum code_presence presence =
            ends > 0 && context->presence
                ? context->presence(context->binary, path_base(main->name),
                                    LINE_OF(main->regions->start), statement->first_handler->start,
                                    statement->end)
                : CODE_UNKNOWN;
        if (ends > 0 && presence != CODE_PRESENT)
            mended[counter] = (uint64_t)ends;
        function_map_count(map, mended);
        if (ends > 0 && presence != CODE_PRESENT && (!is_certain || presence == CODE_UNKNOWN))
            source_add_doubt(context->source,
                             (struct doubt){(uint64_t)ends, LINE_OF(statement->end) + 1,
                                            LINE_OF(main->regions->end), DOUBT_NO_COUNTERS});
    }
}
