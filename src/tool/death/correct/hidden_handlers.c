#include "tool/death/correct/hidden_handlers.h"

#include "tool/source/brackets.h"

/* The place after the arguments of the macro whose name is at `start`; 0 if there is none. */
static uint64_t end_of_macro(const struct source_lines *text, uint64_t start)
{
    uint64_t name_end = start;
    if (text_equal(word_take(text, &name_end, UINT64_MAX), "catch"))
        return 0;
    uint64_t end = bracket_after_arguments(text, name_end);
    return end > name_end ? end : 0;
}

static bool is_in_branch(const struct mapped_file *file, uint32_t term)
{
    for (const struct region *region = file->regions; region < file->regions + file->count;
         region++)
        if (region_is_branch(region) && (region->terms[0] == term || region->terms[1] == term))
            return true;
    return false;
}

/* A handler has a counter that nothing before it has, and that no branch leads to. */
static const struct region *try_block_in(const struct function_map *map,
                                         const struct mapped_file *macro)
{
    for (const struct region *region = macro->regions; region < macro->regions + macro->count;
         region++) {
        const struct region *block = region->kind == REGION_EXPANSION
                                         ? try_block_in(map, &map->files[region->expanded])
                                         : NULL;
        if (block)
            return block;
        if (region->kind != REGION_CODE || function_map_counter(region->terms[0]) == SIZE_MAX ||
            is_in_branch(macro, region->terms[0]))
            continue;
        bool is_new = true;
        for (const struct region *earlier = macro->regions; earlier < region; earlier++) {
            is_new &= earlier->terms[0] != region->terms[0];
            if (earlier->kind == REGION_CODE && earlier->end <= region->start &&
                (!block || earlier->end > block->end))
                block = earlier;
        }
        if (block && is_new)
            return block;
    }
    return NULL;
}

const struct region *hidden_handlers_try_block(const struct function_map *map, uint64_t place)
{
    const struct mapped_file *main = &map->files[map->main];
    for (const struct region *region = main->regions; region < main->regions + main->count;
         region++)
        if (region->kind == REGION_EXPANSION && region->start == place)
            return try_block_in(map, &map->files[region->expanded]);
    return NULL;
}

/* The statements that follow the call's own. Older clangs give it the place of the macro. */
static void doubt_rest(const struct located_call *call, const struct source_lines *text,
                       uint64_t end, int64_t count)
{
    uint64_t place = call->place;
    uint32_t first = 0;
    uint32_t last = 0;
    for (const char *word; *(word = word_take(text, &place, end));) {
        if (*word == ';' && first)
            last = LINE_OF(place);
        else if (*word == ';')
            first = LINE_OF(place) + 1;
    }
    if (first && last >= first)
        source_add_doubt(call->source,
                         (struct doubt){(uint64_t)count, first, last, DOUBT_NO_COUNTERS});
}

/* The last calls come first, since a handler that throws again does so at the macro's name. */
void hidden_handlers_settle(struct located_call *handlers, const struct located_call *end,
                            const struct function_map *map, const struct source_lines *text)
{
    uint64_t macro_end = end_of_macro(text, handlers->place);
    bool has_try = macro_end && hidden_handlers_try_block(map, handlers->place);
    struct located_call *call = handlers;
    for (; call < end && call->place < macro_end; call++)
        call->is_in_try_of_macro |= has_try && call->home == handlers->home;
    while (!has_try && call > handlers && handlers->handled > 0) {
        call--;
        int64_t taken = call->count < handlers->handled ? call->count : handlers->handled;
        if (taken <= 0 || call->home != handlers->home)
            continue;
        call->count -= taken;
        handlers->handled -= taken;
        doubt_rest(call, text, macro_end, taken);
    }
    handlers->handled = 0;
}
