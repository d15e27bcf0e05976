#include "tool/death/correct/regions.h"

#include "base/arena.h"
#include "tool/death/correct/rust_await.h"
#include "tool/death/correct/rust_pass.h"
#include "tool/death/correct/straight_pass.h"
#include "tool/source/brackets.h"
#include "tool/source/statements.h"

#include <string.h>

/* A region with its real counts. The map's own serve for straight passes meanwhile. */
struct entry {
    struct region *region;
    uint64_t start, end; /* in the function's own file; a macro's regions are where it is used */
    bool is_in_macro;
    int64_t counts[2];
    int64_t errors[2];  /* of one unfinished call at the present place */
    bool is_cut;        /* it holds the call */
    int64_t rest_error; /* what its part after the call has beyond that */
    int64_t cut_so_far;
    int64_t counted; /* before any correction */
    int64_t doubt;   /* how much too high it may be afterwards */
    int64_t left;    /* how often calls have kept it from its end */
    bool was_cut;    /* by some call */
};

struct cut {
    struct entry *entry;
    uint64_t place;
    int64_t amount;
    bool is_undone; /* it gives back what earlier cuts have taken, and no more */
};

struct work {
    struct function_map *map;
    const struct source_lines *text;
    bool is_rust;
    bool returns_twice; /* some call has, so an arm may have run as often as its `if` and its other
                           arm too */
    struct entry *entries;
    size_t count;
    struct cut *cuts;
    size_t cut_count;
};

/* A body that is one macro has no region but the macro's expansion. */
static bool is_code(const struct entry *entry)
{
    return entry->region->kind <= REGION_EXPANSION && !entry->is_in_macro;
}

static bool holds(const struct entry *entry, uint64_t place)
{
    return !entry->is_in_macro && entry->start <= place && place < entry->end;
}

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
 * often as calls were left there, they are taken to have been left in it. */
static const struct entry *guess_in_macro(const struct work *work, struct located_call *call)
{
    const struct entry *outermost = NULL;
    const struct entry *equal = NULL;
    bool has_choice = false;
    for (const struct entry *entry = work->entries; entry < work->entries + work->count; entry++) {
        if (!entry->is_in_macro || entry->start != call->place ||
            entry->region->kind != REGION_CODE)
            continue;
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

/* Returns the region of the call, or NULL. */
static const struct entry *find_clang_errors(struct work *work, struct located_call *call,
                                             uint64_t place)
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

static const struct entry *find_rust_errors(struct work *work, const struct located_call *call,
                                            uint64_t place)
{
    const struct mapped_file *main = &work->map->files[work->map->main];
    bool *reached = arena_allocate(main->count, sizeof *reached);
    bool is_guess = rust_await_hides_way(work->text, main->regions->start,
                                         main->regions[main->count - 1].end, call->place);
    const struct region *holder =
        rust_pass_find(work->map, work->text, call->place, place, reached);
    const struct entry *innermost = NULL;
    for (struct entry *entry = work->entries; entry < work->entries + work->count && holder;
         entry++) {
        bool is_plain = is_code(entry) && entry->region->kind == REGION_CODE;
        bool has_run = is_plain && reached[entry->region - main->regions];
        entry->errors[0] = is_plain ? entry->region->counts[0] - has_run : 0;
        entry->is_cut = has_run && holds(entry, place);
        entry->rest_error = 1;
        if (is_guess && !has_run && function_map_counter(entry->region->terms[0]) == SIZE_MAX)
            entry->doubt += call->count;
        if (entry->region == holder)
            innermost = entry;
    }
    return innermost;
}

/* How many such calls there can have been, with no count below 0 once they are taken away. */
static int64_t most_calls(const struct work *work, int64_t wanted)
{
    for (const struct entry *entry = work->entries; entry < work->entries + work->count; entry++) {
        for (int side = 0; side < 2 && entry->region->kind != REGION_GAP; side++) {
            int64_t count = entry->counts[side] > 0 ? entry->counts[side] : 0;
            if (entry->errors[side] > 0 && wanted > count / entry->errors[side])
                wanted = count / entry->errors[side];
        }
    }
    return wanted;
}

/* A call's arguments have run, though they may be on later lines than its name. So has what is
 * thrown. */
static uint64_t end_of_call(const struct source_lines *text, uint64_t start)
{
    uint64_t place = start;
    bool throws = text->language != LANGUAGE_RUST &&
                  text_equal(word_take(text, &place, UINT64_MAX), "throw") &&
                  !strchr("?:(,", character_before(text, start));
    uint64_t end = throws ? statement_end(text, start) : 0;
    return end && COLUMN_OF(end) > 2 ? end - 2 : bracket_closing_call(text, start);
}

/* Returns the region of the call, or NULL. One of several instances takes no more calls than came
 * to them. With `is_wary`, it takes no more calls than leave every count at 0 or above. */
static const struct entry *apply_call(struct work *work, struct located_call *call, bool is_wary)
{
    struct arena_mark mark = arena_mark();
    uint64_t place = call->is_running ? call->place : end_of_call(work->text, call->place);
    const struct entry *innermost =
        work->is_rust ? find_rust_errors(work, call, place) : find_clang_errors(work, call, place);
    arena_release(mark);
    if (!innermost || (call->count > 0 && work->is_rust && work->entries[0].counts[0] <= 0) ||
        (call->count > 0 && is_wary &&
         innermost->counts[0] - call->count * innermost->errors[0] <= 0))
        return NULL;
    int64_t taken = is_wary ? most_calls(work, call->count) : call->count;
    if (call->instances > 1 && !work->is_rust && taken > 0 &&
        taken > innermost->counts[0] - innermost->left)
        taken = innermost->counts[0] > innermost->left ? innermost->counts[0] - innermost->left : 0;
    call->count -= taken;
    for (struct entry *entry = work->entries; entry < work->entries + work->count; entry++) {
        if (entry->is_cut) {
            int64_t amount = taken * entry->rest_error;
            entry->was_cut = true;
            entry->left += amount;
            *ARENA_PUSH(work->cuts, work->cut_count) =
                (struct cut){entry, place + 1, amount, false};
        }
        for (int side = 0; side < 2; side++)
            entry->counts[side] -= taken * entry->errors[side];
    }
    return innermost;
}

/* The count that clang gives the other side of a case may be below 0 in any run. */
static bool is_label(const struct work *work, const struct entry *entry)
{
    uint64_t place = entry->start;
    return text_matches_any(word_take(work->text, &place, entry->end), "case default");
}

/* One call may raise a count that another lowers, so only the sum of them all has to be sound. */
static bool apply_all(struct work *work, struct located_call *const *calls, size_t count)
{
    struct located_call *copies = arena_allocate(count, sizeof *copies);
    const struct entry **regions = (const struct entry **)arena_allocate(count, sizeof(void *));
    bool is_sound = true;
    for (size_t i = 0; i < count; i++) {
        copies[i] = *calls[i];
        regions[i] = apply_call(work, &copies[i], false);
    }
    for (size_t i = 0; i < count; i++)
        is_sound &= !regions[i] || calls[i]->count < 0 || regions[i]->counts[0] > 0;
    for (const struct entry *entry = work->entries; entry < work->entries + work->count; entry++)
        is_sound &= entry->region->kind == REGION_GAP ||
                    (entry->counts[0] >= 0 && (entry->counts[1] >= 0 || is_label(work, entry)));
    for (size_t i = 0; i < count && is_sound; i++)
        *calls[i] = copies[i];
    return is_sound;
}

/* Forks come first, since they add what the deaths take away. */
static void apply_those_that_fit(struct work *work, struct located_call *const *calls, size_t count)
{
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < count; i++)
            if (pass ? calls[i]->count > 0 : calls[i]->count < 0)
                apply_call(work, calls[i], true);
}

static void list_entries(struct work *work)
{
    const struct function_map *map = work->map;
    for (size_t step = 0; step < map->file_count; step++) {
        const struct mapped_file *file = &map->files[(map->main + step) % map->file_count];
        const struct region *use = NULL;
        for (const struct mapped_file *outer = file; outer->user;
             outer = &map->files[outer->parent])
            use = outer->user;
        for (struct region *region = file->regions; region < file->regions + file->count; region++)
            if (region->kind != REGION_SKIPPED && region->kind != REGION_DECISION && (use || !step))
                *ARENA_PUSH(work->entries, work->count) =
                    (struct entry){.region = region,
                                   .start = (use ? use : region)->start,
                                   .end = (use ? use : region)->end,
                                   .is_in_macro = use,
                                   .counted = region->counts[0],
                                   .counts = {region->counts[0], region->counts[1]}};
    }
}

static int compare_cuts(const void *left, const void *right)
{
    const struct cut *one = left;
    const struct cut *other = right;
    ORDER_BY(one->place, other->place);
    return order_of((uintptr_t)one->entry, (uintptr_t)other->entry);
}

static const struct entry *handler_after(const struct work *work, const struct entry *block)
{
    uint64_t place = block->end;
    if (!is_code(block) || !text_equal(word_take(work->text, &place, UINT64_MAX), "catch"))
        return NULL;
    for (const struct entry *entry = block; entry < work->entries + work->count; entry++)
        if (is_code(entry) && entry->start >= place)
            return entry;
    return NULL;
}

/* An exception that a handler has taken has not left the regions around the try statement. */
static void undo_cuts_at_handlers(struct work *work)
{
    struct entry *end = work->entries + work->count;
    bool *is_done = arena_allocate(work->count, sizeof *is_done);
    for (const struct entry *block = work->entries; block < end; block++) {
        const struct entry *handler = handler_after(work, block);
        if (!handler || handler->counts[0] <= 0 || is_done[handler - work->entries])
            continue;
        is_done[handler - work->entries] = true;
        for (struct entry *entry = work->entries; entry < handler; entry++)
            if (entry->was_cut && holds(entry, handler->start))
                *ARENA_PUSH(work->cuts, work->cut_count) =
                    (struct cut){entry, handler->start, -handler->counts[0], true};
    }
}

/* rustc gives a closing brace a region of its own. One that follows a call which never returned is
 * like the brace after a jump. */
static bool is_lost_brace(const struct work *work, const struct entry *entry)
{
    return work->is_rust && (entry->counted > 0 || entry + 1 == work->entries + work->count) &&
           !entry->counts[0] && entry > work->entries && entry[-1].counts[0] > 0 &&
           entry->start + 1 == entry->end && character_at(work->text, entry->start) == '}';
}

static void write_back(struct work *work)
{
    if (!work->is_rust && work->cut_count)
        undo_cuts_at_handlers(work);
    struct mapped_file *main = &work->map->files[work->map->main];
    for (const struct entry *entry = work->entries; entry < work->entries + work->count; entry++) {
        if (is_lost_brace(work, entry))
            entry->region->terms[0] = TERM_ZERO;
        entry->region->is_in_doubt |= entry->doubt && entry->counts[0] <= entry->doubt;
        memcpy(entry->region->counts, entry->counts, sizeof entry->counts);
    }
    struct region *rests = arena_allocate(work->cut_count, sizeof *rests);
    array_sort(work->cuts, work->cut_count, sizeof *work->cuts, compare_cuts);
    for (size_t i = 0; i < work->cut_count; i++) {
        struct entry *entry = work->cuts[i].entry;
        entry->cut_so_far += work->cuts[i].amount;
        if (entry->cut_so_far < 0 && work->cuts[i].is_undone)
            entry->cut_so_far = 0;
        rests[i] = (struct region){.kind = REGION_REST,
                                   .is_in_doubt = entry->region->is_in_doubt,
                                   .terms = {entry->region->terms[0]},
                                   .start = work->cuts[i].place,
                                   .end = entry->end,
                                   .counts = {entry->counts[0] - entry->cut_so_far}};
    }
    struct region *all = arena_allocate(main->count + work->cut_count, sizeof *all);
    memcpy(all, main->regions, main->count * sizeof *all);
    memcpy(all + main->count, rests, work->cut_count * sizeof *all);
    main->regions = all;
    main->count += work->cut_count;
}

void regions_correct(struct function_map *map, struct located_call **calls, size_t count,
                     const struct source_lines *text)
{
    struct work wary = {.map = map, .text = text, .is_rust = text->language == LANGUAGE_RUST};
    for (size_t i = 0; i < count; i++)
        wary.returns_twice |= calls[i]->count < 0;
    struct work bold = wary;
    list_entries(&wary);
    list_entries(&bold);
    if (!bold.count)
        return;
    bool is_sound = apply_all(&bold, calls, count);
    if (!is_sound)
        apply_those_that_fit(&wary, calls, count);
    write_back(is_sound ? &bold : &wary);
}
