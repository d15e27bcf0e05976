#include "tool/death/correct/clang_errors.h"

#include "base/arena.h"
#include "tool/death/correct/hidden_handlers.h"
#include "tool/death/correct/straight_pass.h"
#include "tool/source/brackets.h"

/* Newer clangs place the code of a macro's argument where it is written, and its regions in the
 * macro. */
static uint64_t macro_around(const struct work *work, uint64_t place)
{
    const struct entry *last = NULL;
    for (const struct entry *entry = work->entries; entry < work->entries + work->count; entry++)
        if (is_code(entry) && entry->start <= place &&
            (entry->region->kind == REGION_EXPANSION || !last || entry->start != last->end))
            last = entry;
    bool is_within = last && last->region->kind == REGION_EXPANSION &&
                     place < bracket_after_arguments(work->text, last->end);
    return is_within ? last->start : place;
}

/* A region that ends in a macro ends at the macro's name, and so does not hold its arguments. */
static uint64_t anchor_of(const struct work *work, const struct located_call *call, uint64_t place)
{
    for (const struct entry *entry = work->entries; entry < work->entries + work->count; entry++)
        if (is_code(entry) && holds(entry, call->place) &&
            (entry->region->kind == REGION_EXPANSION || entry->end <= place))
            return call->place;
    return place;
}

/* A case's region starts with its label, which is a branch. */
static bool is_case(const struct work *work, const struct entry *entry, uint64_t place)
{
    for (const struct entry *other = work->entries; other < work->entries + work->count; other++)
        if (other->start == entry->start && !other->is_in_macro &&
            region_is_branch(other->region) && other->end <= place && other->end < entry->end &&
            other->region->terms[0] != TERM_ZERO)
            return true;
    return false;
}

/* The terms of the regions that a straight pass goes through, innermost last. Earlier cases of a
 * switch may reach to its end, and are not among them. */
static size_t list_holders(const struct work *work, uint64_t place, const struct entry **holders)
{
    size_t count = 0;
    size_t first_case = SIZE_MAX;
    for (const struct entry *entry = work->entries; entry < work->entries + work->count; entry++) {
        if (!is_code(entry) || !holds(entry, place))
            continue;
        if (is_case(work, entry, place) && first_case < count &&
            holders[first_case]->end == entry->end)
            count = first_case;
        else if (is_case(work, entry, place))
            first_case = count;
        holders[count++] = entry;
    }
    return count;
}

/* Within a macro, the line table has only the macro's name. If one of its regions has run just as
 * often as calls were left there, they are taken to have been left in it. Those that it
 * caught were left in its try block. */
static const struct entry *guess_in_macro(const struct work *work, struct located_call *call)
{
    const struct entry *outermost = NULL;
    const struct entry *equal = NULL;
    bool has_choice = false;
    const struct region *block =
        call->is_in_try_of_macro ? hidden_handlers_try_block(work->map, call->place) : NULL;
    for (const struct entry *entry = work->entries; entry < work->entries + work->count; entry++) {
        if (!entry->is_in_macro || entry->start != call->place ||
            entry->region->kind != REGION_CODE)
            continue;
        if (entry->region == block)
            return entry;
        if (!outermost)
            outermost = entry;
        bool is_first_return = work->returns_twice &&
                               entry->region->terms[0] != outermost->region->terms[0] &&
                               function_map_counter(entry->region->terms[0]) != SIZE_MAX;
        if (entry->counts[0] <= 0 || (entry->counts[0] >= outermost->counts[0] && !is_first_return))
            continue;
        has_choice = true;
        if (entry->counts[0] == call->count)
            equal = entry;
    }
    call->is_guess |= has_choice && !equal;
    return equal;
}

static bool find_pass(struct work *work, struct located_call *call, uint64_t place,
                      const struct entry **innermost)
{
    const struct entry **holders =
        (const struct entry **)arena_allocate(work->count + 1, sizeof(void *));
    size_t count = list_holders(work, anchor_of(work, call, place), holders);
    *innermost = count ? holders[count - 1] : NULL;
    holders[count] = guess_in_macro(work, call);
    count += holders[count] != NULL;
    uint32_t *terms = arena_allocate(count, sizeof *terms);
    for (size_t i = 0; i < count; i++)
        terms[i] = holders[i]->region->terms[0];
    return count && (straight_pass_find(work->map, terms, count) ||
                     straight_pass_find(work->map, terms + count - 1, 1));
}

/* The body of a `for` has run when its increment does, though it comes later in the text. */
static uint64_t end_of_what_ran(const struct work *work, const struct entry *innermost,
                                uint64_t place)
{
    const struct entry *previous = NULL;
    for (const struct entry *entry = work->entries; entry < innermost; entry++)
        if (is_code(entry) && entry->end <= innermost->start &&
            (!previous || entry->end > previous->end))
            previous = entry;
    if (!previous || previous->region->counts[0] != 2 ||
        !bracket_closes_next(work->text, innermost->end))
        return place;
    for (const struct entry *entry = innermost; entry < work->entries + work->count; entry++)
        if (is_code(entry) && entry->start >= innermost->end)
            return entry->end;
    return place;
}

/* A loop's condition seems to have run twice, and to have ended the loop the second time. */
static void find_earlier_error(struct entry *entry, bool in_increment)
{
    const struct region *region = entry->region;
    if (in_increment) {
        entry->errors[0] = region->counts[0];
        entry->errors[1] = region->counts[1];
    } else if (!region_is_branch(region)) {
        entry->errors[0] = region->counts[0] > 1;
    } else if (region->counts[0] + region->counts[1] > 1) {
        entry->errors[region->counts[1] > 0] = 1;
    }
}

/* A `for`'s increment is what lies between its condition and the body that holds the call. */
static bool is_in_increment(const struct entry *entry, const uint64_t *heads, size_t head_count)
{
    for (size_t i = 0; i < head_count; i += 2)
        if (entry->start >= heads[i] && entry->start < heads[i + 1] &&
            entry->region->kind != REGION_GAP)
            return true;
    return false;
}

/* A macro's branch that leads to no code in the macro is the last thing that the macro does. */
static bool ends_macro(const struct work *work, const struct entry *branch)
{
    const uint32_t *terms = branch->region->terms;
    for (const struct entry *entry = work->entries; entry < work->entries + work->count; entry++)
        if (entry->is_in_macro && entry->start == branch->start &&
            entry->region->kind == REGION_CODE && terms[0] != TERM_ZERO &&
            entry->region->terms[0] == terms[0])
            return false;
    return true;
}

static bool is_undecided(const struct work *work, const struct entry *entry, uint64_t place)
{
    return region_is_branch(entry->region) && entry->start <= place && place < entry->end &&
           (!entry->is_in_macro || ends_macro(work, entry));
}

static void find_errors(struct work *work, const struct located_call *call, uint64_t place,
                        const struct entry *innermost)
{
    uint64_t ran_until = end_of_what_ran(work, innermost, place);
    uint64_t anchor = anchor_of(work, call, place);
    uint64_t *heads = arena_allocate(2 * work->count, sizeof *heads);
    size_t head_count = 0;
    uint64_t condition_end = 0;
    for (const struct entry *entry = work->entries; entry <= innermost; entry++) {
        if (is_code(entry) && holds(entry, anchor) && condition_end) {
            heads[head_count++] = condition_end;
            heads[head_count++] = entry->start;
            condition_end = 0;
        } else if (is_code(entry) && entry->region->counts[0] == 2 && entry->end > condition_end) {
            condition_end = entry->end;
        }
    }
    for (struct entry *entry = work->entries; entry < work->entries + work->count; entry++) {
        bool is_later = entry->start > place && entry->start != call->place &&
                        (entry->start >= ran_until || entry->start < innermost->end);
        entry->errors[0] = entry->errors[1] = 0;
        entry->is_cut =
            (holds(entry, place) || holds(entry, anchor)) && !region_is_branch(entry->region);
        entry->rest_error = entry->region->counts[0];
        if (entry->is_cut)
            continue;
        if (is_later || holds(entry, place) || is_undecided(work, entry, call->place)) {
            entry->errors[0] = entry->region->counts[0];
            entry->errors[1] = entry->region->counts[1];
        } else {
            find_earlier_error(entry, is_in_increment(entry, heads, head_count));
        }
    }
}

const struct entry *clang_errors_find(struct work *work, struct located_call *call, uint64_t place)
{
    const struct entry *innermost = NULL;
    struct located_call moved = *call;
    moved.place = macro_around(work, call->place);
    bool found = work->entries && find_pass(work, &moved, place, &innermost) && innermost;
    call->is_guess = moved.is_guess;
    if (found)
        find_errors(work, &moved, place, innermost);
    return found ? innermost : NULL;
}
