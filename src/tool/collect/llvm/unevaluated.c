#include "tool/collect/llvm/unevaluated.h"

#include "base/arena.h"
#include "tool/source/brackets.h"

#define UNEVALUATING_WORDS "sizeof noexcept"

enum {
    FAILURE_MACROS = 3,
    MOST_STEPS = 1000,  /* to compare two copies */
    LONGEST_ASSERT = 32 /* in conditions */
};

struct counted_map {
    const struct function_map *map;
    const uint64_t *counters;
};

/* The size of an array of variable length is evaluated after all. */
static bool has_counted(struct counted_map counted, const struct region *branch)
{
    for (int side = 0; side < 2 && counted.counters && region_is_branch(branch); side++) {
        size_t counter = function_map_counter(branch->terms[side]);
        if (counter != SIZE_MAX && counted.counters[counter])
            return true;
    }
    return false;
}

/* The bracket that opens an unevaluated operand around the place, from `limit` on; or 0. */
static uint64_t operand_around(const struct source_lines *text, uint64_t place, uint64_t limit)
{
    while ((place = bracket_open_at(text, place, limit)))
        if (text_matches_any(word_before(text, place), UNEVALUATING_WORDS))
            break;
    return place;
}

/* `inner` is a region within the operand. */
static void skip_operand(struct counted_map counted, const struct mapped_file *file,
                         struct region *inner, uint64_t start, uint64_t end)
{
    struct region *first = inner;
    struct region *last = inner;
    while (first > file->regions && first[-1].start > start)
        first--;
    while (last < file->regions + file->count && last->start < end)
        last++;
    for (const struct region *region = first; region < last; region++)
        if (region->end <= end && has_counted(counted, region))
            return;
    for (struct region *region = first; region < last; region++)
        if (region->end <= end)
            region->kind = REGION_SKIPPED;
}

/* How the counters of one copy of an expression lie to those of the next. */
struct copying {
    size_t shift;      /* of their own; 0 until it is known */
    bool shares_entry; /* some term is in both */
    size_t steps;
};

static bool is_copied(struct counted_map counted, uint32_t first, uint32_t second,
                      struct copying *copying)
{
    if (first == second) {
        copying->shares_entry |= first != TERM_ZERO;
        return true;
    }
    if (function_map_same_operation(first, second)) {
        const uint32_t *of_first = function_map_operands(counted.map, first);
        const uint32_t *of_second = function_map_operands(counted.map, second);
        return ++copying->steps < MOST_STEPS &&
               is_copied(counted, of_first[0], of_second[0], copying) &&
               is_copied(counted, of_first[1], of_second[1], copying);
    }
    size_t one = function_map_counter(first);
    size_t other = function_map_counter(second);
    if (other == SIZE_MAX || one > other || (counted.counters && counted.counters[one]))
        return false;
    if (!copying->shift)
        copying->shift = other - one;
    return other - one == copying->shift;
}

/* How many of the first branches never counted, and are followed by their copy. */
static size_t idle_copy_length(struct counted_map counted, struct region *const *branches,
                               size_t count)
{
    for (size_t length = count / 2 < LONGEST_ASSERT ? count / 2 : LONGEST_ASSERT; length;
         length--) {
        struct copying copying = {0};
        size_t side = 0;
        while (side < 2 * length &&
               is_copied(counted, branches[side / 2]->terms[side % 2],
                         branches[length + side / 2]->terms[side % 2], &copying))
            side++;
        if (side == 2 * length && copying.shift && copying.shares_entry)
            return length;
    }
    return 0;
}

/* The arm in which an assert fails has a region for itself, and one for each macro that it passes,
 * such as __LINE__. */
static size_t count_failing_arms(const struct region *first, const struct region *end)
{
    size_t arms = 0;
    int equals = 0;
    for (const struct region *region = first + 1; region < end; region++) {
        bool repeats = region->kind == REGION_CODE && region->terms[0] == region[-1].terms[0] &&
                       function_map_counter(region->terms[0]) == SIZE_MAX;
        equals = repeats ? equals + 1 : 0;
        arms += equals == FAILURE_MACROS;
    }
    return arms;
}

static struct region *next_decision(struct region *from, struct region *end)
{
    while (from < end && (from->kind != REGION_DECISION || from->start != from->end))
        from++;
    return from;
}

/* The decisions at one place are in the order of their first conditions. */
static void skip_branches(struct region *first, struct region *end, const bool *is_idle)
{
    struct region *decision = next_decision(first, end);
    for (struct region *region = first; region < end; region++) {
        if (region->kind == REGION_CONDITION && !region->condition &&
            region->start == region->end && decision < end) {
            if (is_idle[region - first])
                decision->kind = REGION_SKIPPED;
            decision = next_decision(decision + 1, end);
        }
        if (is_idle[region - first])
            region->kind = REGION_SKIPPED;
    }
}

/* glibc's assert has its argument twice, the first time within sizeof. The map has nothing of a
 * system header's text, but shows each branch twice at the name of the outermost macro. */
static void skip_in_asserts(struct counted_map counted, struct region *first, struct region *end)
{
    struct region **branches =
        (struct region **)arena_allocate((size_t)(end - first), sizeof(void *));
    bool *is_idle = arena_allocate((size_t)(end - first), sizeof *is_idle);
    size_t count = 0;
    for (struct region *region = first; region < end; region++)
        if (region_is_branch(region) && region->start == region->end)
            branches[count++] = region;
    for (size_t at = 0, asserts = count_failing_arms(first, end); at < count; asserts--) {
        size_t length = asserts ? idle_copy_length(counted, branches + at, count - at) : 0;
        if (!length)
            return;
        for (size_t i = 0; i < length; i++)
            is_idle[branches[at + i] - first] = true;
        at += 2 * length;
    }
    skip_branches(first, end, is_idle);
}

static void skip_in_file(struct counted_map counted, const struct mapped_file *file,
                         const struct source_lines *text)
{
    struct region *last = file->regions + file->count;
    uint64_t searched = file->count ? file->regions->start : 0;
    for (struct region *first = file->regions, *end = first; first < last; first = end) {
        bool may_branch = false;
        bool is_in_system_macro = false;
        for (; end < last && end->start == first->start; end++) {
            may_branch |= region_is_branch(end) || end->kind == REGION_EXPANSION;
            is_in_system_macro |= region_is_branch(end) && end->start == end->end;
        }
        if (!may_branch)
            continue;
        struct arena_mark mark = arena_mark();
        uint64_t operand = operand_around(text, first->start, searched);
        searched = first->start;
        if (operand)
            skip_operand(counted, file, first, operand, bracket_closing_call(text, operand));
        else if (is_in_system_macro)
            skip_in_asserts(counted, first, end);
        arena_release(mark);
    }
}

void unevaluated_skip(struct function_map *map, const uint64_t *counters,
                      const struct source_lines *const *texts)
{
    for (size_t i = 0; i < map->file_count; i++)
        if (texts[i]->language == LANGUAGE_C)
            skip_in_file((struct counted_map){map, counters}, &map->files[i], texts[i]);
}
