#include "tool/death/correct/block_exits.h"

#include "base/arena.h"
#include "tool/source/brackets.h"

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

static int64_t count_jumps(const struct mapped_file *main, const struct source_lines *text,
                           uint64_t place, uint64_t end, bool *is_certain)
{
    bool has_loop = false;
    bool has_switch = false;
    int64_t count = 0;
    for (const char *word; *(word = word_take(text, &place, end));) {
        has_loop |= text_matches_any(word, "for while do");
        has_switch |= text_equal(word, "switch");
        if (*word == ']')
            place = skip_lambda(text, place, end);
        else if (text_matches_any(word, "return co_return") ||
                 (!has_loop &&
                  (text_equal(word, "continue") || (text_equal(word, "break") && !has_switch))))
            count += count_at(main, place - 1);
        else if (text_matches_any(word, "break continue goto co_await co_yield"))
            *is_certain &= !count_at(main, place - 1);
    }
    return count;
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
    return count_jumps(main, text, block->start, block->end, is_certain);
}

/* An arm within another has its own turn. */
static int64_t own_exits(const struct mapped_file *main, const struct source_lines *text,
                         const struct region *arm)
{
    bool is_certain = true;
    int64_t count = 0;
    uint64_t place = arm->start;
    for (const struct region *head = arm + 1;
         head < main->regions + main->count && head->start < arm->end; head++) {
        const struct region *inner = head->start >= place ? constant_arm(main, text, head) : NULL;
        if (inner) {
            count += count_jumps(main, text, place, inner->start, &is_certain);
            place = inner->end;
        }
    }
    return count + count_jumps(main, text, place, arm->end, &is_certain);
}

void block_exits_of_constant_ifs(const struct mapped_file *main, const struct source_lines *text,
                                 struct located_call ***calls, size_t *count)
{
    for (const struct region *head = main->regions; head < main->regions + main->count; head++) {
        const struct region *arm = constant_arm(main, text, head);
        int64_t exits = arm ? own_exits(main, text, arm) : 0;
        if (exits <= 0)
            continue;
        struct located_call *call = arena_allocate(1, sizeof *call);
        *call = (struct located_call){.place = arm->end - 1, .is_running = true, .count = exits};
        *calls = (struct located_call **)arena_grow((void *)*calls, *count, sizeof(void *));
        (*calls)[(*count)++] = call;
    }
}
