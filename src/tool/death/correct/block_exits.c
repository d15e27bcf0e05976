#include "tool/death/correct/block_exits.h"

#include "base/arena.h"
#include "tool/source/brackets.h"
#include "tool/source/statements.h"

#include <string.h>

/* NULL in code that is skipped. */
static const struct region *region_at(const struct mapped_file *main, uint64_t place)
{
    const struct region *innermost = NULL;
    for (const struct region *region = main->regions; region < main->regions + main->count;
         region++) {
        if (region->start > place || place >= region->end)
            continue;
        if (region->kind == REGION_SKIPPED)
            return NULL;
        if ((region->kind == REGION_CODE || region->kind == REGION_REST) &&
            (!innermost || region->start > innermost->start ||
             (region->start == innermost->start && region->end <= innermost->end)))
            innermost = region;
    }
    return innermost;
}

static int64_t count_at(const struct mapped_file *main, uint64_t place)
{
    const struct region *region = region_at(main, place);
    return region ? region->counts[0] : 0;
}

/* The region of the arm that is taken follows the skipped head. */
static const struct region *constant_arm(const struct mapped_file *main,
                                         const struct source_lines *text, const struct region *head)
{
    if (head->kind != REGION_SKIPPED || COLUMN_OF(head->end) == UINT32_MAX)
        return NULL;
    unsigned char first = character_at(text, head->start);
    for (const struct region *arm = head + 1;
         arm < main->regions + main->count && arm->start <= head->end && first > ' ' &&
         first != '#';
         arm++)
        if (arm->kind == REGION_CODE && arm->start == head->end)
            return arm;
    return NULL;
}

/* `place` follows a `]`. Gives the end of the lambda, if that was its list of captures. */
static uint64_t skip_lambda(const struct source_lines *text, uint64_t place, uint64_t end)
{
    uint64_t at = place;
    const char *word = word_take(text, &at, end);
    if (*word == '<' && strchr("[&=", character_before(text, place - 1)))
        word = "{";
    if (*word == '(') {
        at = bracket_closing_call(text, place) + 1;
        word = word_take(text, &at, end);
    }
    uint64_t closing = text_matches_any(word, "{ mutable noexcept constexpr") ||
                               (*word == '-' && character_at(text, at) == '>' && at > place + 2)
                           ? bracket_closing_brace(text, place)
                           : 0;
    return closing && closing < end ? closing + 1 : place;
}

struct jumps {
    int64_t returns, breaks, continues, gotos;
    bool is_in_doubt;
};

static void add_jumps(struct jumps *jumps, const struct mapped_file *main,
                      const struct source_lines *text, uint64_t place, uint64_t end)
{
    uint64_t loop_end = 0;
    uint64_t switch_end = 0;
    for (const char *word; *(word = word_take(text, &place, end));) {
        uint64_t start = place - text_bytes(word).size;
        if (*word == ']')
            place = skip_lambda(text, place, end);
        else if (text_matches_any(word, "struct class") &&
                 strchr(";{}", character_before(text, start)) && statement_end(text, start))
            place = statement_end(text, start);
        else if (start >= loop_end && text_matches_any(word, "for while do"))
            loop_end = statement_end(text, start);
        else if (start >= switch_end && text_equal(word, "switch"))
            switch_end = statement_end(text, start);
        else if (text_matches_any(word, "return co_return"))
            jumps->returns += count_at(main, start);
        else if (start >= loop_end && start >= switch_end && text_equal(word, "break"))
            jumps->breaks += count_at(main, start);
        else if (start >= loop_end && text_equal(word, "continue"))
            jumps->continues += count_at(main, start);
        else if (text_equal(word, "goto"))
            jumps->gotos += count_at(main, start);
        else if (text_matches_any(word, "co_await co_yield"))
            jumps->is_in_doubt |= count_at(main, start) != 0;
    }
}

int64_t block_exits(const struct mapped_file *main, const struct source_lines *text,
                    const struct region *block, bool *is_certain)
{
    for (const struct region *region = block;
         region < main->regions + main->count && region->start < block->end &&
         region->kind != REGION_REST;
         region++)
        *is_certain &=
            region->kind != REGION_EXPANSION || !region->counts[0] ||
            count_at(main, bracket_closing_call(text, region->start) + 1) == region->counts[0];
    struct jumps jumps = {0};
    add_jumps(&jumps, main, text, block->start, block->end);
    *is_certain &= !jumps.is_in_doubt && !jumps.gotos;
    return jumps.returns + jumps.breaks + jumps.continues;
}

static void add_jumps_of_macro(struct jumps *jumps, const struct function_map *map, size_t file,
                               struct text_cache *texts)
{
    const struct mapped_file *macro = &map->files[file];
    uint64_t end = 0;
    for (const struct region *region = macro->regions; region < macro->regions + macro->count;
         region++) {
        if (region->kind == REGION_EXPANSION)
            add_jumps_of_macro(jumps, map, region->expanded, texts);
        if (region->kind == REGION_CODE && region->end > end)
            end = region->end;
    }
    if (end)
        add_jumps(jumps, macro, text_cache_lines(texts, macro->name), macro->regions->start, end);
}

/* An arm within another has its own turn. */
static struct jumps own_jumps(const struct function_map *map, const struct source_lines *text,
                              struct text_cache *texts, const struct region *arm)
{
    const struct mapped_file *main = &map->files[map->main];
    struct jumps jumps = {0};
    uint64_t place = arm->start;
    for (const struct region *region = arm + 1;
         region < main->regions + main->count && region->start < arm->end; region++) {
        if (region->start < place)
            continue;
        const struct region *inner = constant_arm(main, text, region);
        if (region->kind == REGION_EXPANSION)
            add_jumps_of_macro(&jumps, map, region->expanded, texts);
        if (inner) {
            add_jumps(&jumps, main, text, place, inner->start);
            place = inner->end;
        }
    }
    add_jumps(&jumps, main, text, place, arm->end);
    return jumps;
}

/* The end of the innermost statement around the arm that starts with one of the words; or 0. */
static uint64_t end_around(const struct mapped_file *main, const struct source_lines *text,
                           const struct region *arm, const char *words)
{
    uint64_t place = main->regions->start;
    uint64_t innermost = 0;
    for (const char *word; *(word = word_take(text, &place, arm->start));) {
        uint64_t end =
            text_matches_any(word, words) ? statement_end(text, place - text_bytes(word).size) : 0;
        if (end >= arm->end)
            innermost = end;
    }
    return innermost;
}

static void add_call(struct located_call ***calls, size_t *count, uint64_t place, int64_t passes)
{
    if (!passes || !LINE_OF(place))
        return;
    struct located_call *call = arena_allocate(1, sizeof *call);
    *call = (struct located_call){.place = place - 1, .is_running = true, .count = passes};
    *calls = (struct located_call **)arena_grow((void *)*calls, *count, sizeof(void *));
    (*calls)[(*count)++] = call;
}

void block_exits_of_constant_ifs(const struct function_map *map, const struct source_lines *text,
                                 struct text_cache *texts, struct located_call ***calls,
                                 size_t *count)
{
    const struct mapped_file *main = &map->files[map->main];
    for (const struct region *head = main->regions; head < main->regions + main->count; head++) {
        const struct region *arm = constant_arm(main, text, head);
        if (!arm || arm->counts[0] <= 0)
            continue;
        struct jumps jumps = own_jumps(map, text, texts, arm);
        add_call(calls, count, arm->end,
                 jumps.returns + jumps.gotos + jumps.breaks + jumps.continues);
        if (jumps.breaks)
            add_call(calls, count, end_around(main, text, arm, "for while do switch") + 1,
                     -jumps.breaks);
        if (jumps.continues)
            add_call(calls, count, end_around(main, text, arm, "for while do") + 1,
                     -jumps.continues);
    }
}
