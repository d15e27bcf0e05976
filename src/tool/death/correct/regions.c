#include "tool/death/correct/regions.h"

#include "base/arena.h"
#include "tool/death/correct/clang_errors.h"
#include "tool/death/correct/rust_await.h"
#include "tool/death/correct/rust_pass.h"
#include "tool/source/brackets.h"
#include "tool/source/statements.h"

#include <string.h>

struct cut {
    struct entry *entry;
    uint64_t place;
    int64_t amount;
    bool is_undone; /* it gives back what earlier cuts have taken, and no more */
};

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
        work->is_rust ? find_rust_errors(work, call, place) : clang_errors_find(work, call, place);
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
        const struct region *use = function_map_outermost_use(map, file);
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

/* Of a condition that declares a variable, clang maps only the name. */
static void widen_declarations(struct work *work)
{
    for (struct entry *branch = work->entries; branch < work->entries + work->count; branch++) {
        uint64_t end = branch->end;
        if (!region_is_branch(branch->region) || branch->is_in_macro || branch->start == end ||
            !text_matches_any(word_take(work->text, &end, UINT64_MAX), "= {") ||
            character_at(work->text, end) == '=')
            continue;
        int depth = 0;
        for (const char *word;
             *(word = word_take(work->text, &end, UINT64_MAX)) && (depth || !strchr(");", *word));)
            depth += (*word == '(') - (*word == ')');
        for (struct entry *same = branch; same > work->entries && same[-1].start == branch->start;
             same--)
            if (same[-1].end == branch->end)
                same[-1].end = end - 1;
        branch->end = end - 1;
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
    list_entries(&wary);
    if (!wary.count)
        return;
    if (!wary.is_rust)
        widen_declarations(&wary);
    struct work bold = wary;
    bold.entries = memcpy(arena_allocate(wary.count, sizeof *bold.entries), wary.entries,
                          wary.count * sizeof *bold.entries);
    bool is_sound = apply_all(&bold, calls, count);
    if (!is_sound)
        apply_those_that_fit(&wary, calls, count);
    write_back(is_sound ? &bold : &wary);
}
