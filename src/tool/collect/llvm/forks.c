#include "tool/collect/llvm/forks.h"

#include "base/arena.h"
#include "format/hash.h"
#include "tool/source/brackets.h"

#include <inttypes.h>
#include <string.h>

enum {
    ORDINAL_SHIFT = 40,
    MOST_PARTS = 64 /* of one operand */
};

/* Where a branch or a decision is, and what tells it from others there. */
struct fork {
    uint32_t line, column;
    uint64_t key;
};

struct walk {
    struct fork_context context;
    uint64_t ordinal; /* within the outermost macro */
    struct open_decision {
        struct decision decision;
        struct fork fork;
        struct term *terms; /* by the conditions' numbers */
    } *open;
    size_t depth;
    bool damaged;
};

/* What is in a macro counts for the line that uses the macro. `use` is that place, or 0. */
static struct fork fork_of(struct walk *walk, const struct region *region, uint64_t use,
                           uint64_t path)
{
    uint64_t place = use ? use : region->start;
    uint64_t hash = hash_number(hash_number(path, region->start), region->end);
    return (struct fork){LINE_OF(place), COLUMN_OF(place),
                         (use ? ++walk->ordinal << ORDINAL_SHIFT : 0) |
                             hash >> (64 - ORDINAL_SHIFT)};
}

/* The line of the first code after the branch that has its count, and the next if that only opens a
 * block. A case's label is the target of both its sides. */
static void find_target(struct branch *branch, const struct mapped_file *file,
                        const struct region *region, const struct source_lines *text)
{
    if (text_matches_any(word_take(text, &(uint64_t){region->start}, region->end),
                         "case default")) {
        branch->target = branch->last_target = LINE_OF(region->start);
        return;
    }
    for (const struct region *next = file->regions; next < file->regions + file->count; next++) {
        if (next->kind != REGION_CODE || next->start < region->start ||
            next->terms[0] != region->terms[branch->index])
            continue;
        uint64_t place = next->start + 1;
        branch->target = branch->last_target = LINE_OF(next->start);
        if (character_at(text, next->start) == '{' && *word_take(text, &place, next->end))
            branch->last_target = LINE_OF(place);
        return;
    }
}

/* The side that a constant condition never takes has no counter. */
static void add_branches(const struct walk *walk, const struct mapped_file *file,
                         const struct region *region, struct fork fork)
{
    const struct function_map *map = walk->context.map;
    const struct source_lines *text = walk->context.texts[map->main];
    for (uint32_t side = 0; side < 2; side++) {
        struct branch branch = {.count = (uint64_t)region->counts[side],
                                .line = fork.line,
                                .column = fork.column,
                                .fork = fork.key,
                                .index = side};
        if (text->may_have_markers && file == &map->files[map->main])
            find_target(&branch, file, region, text);
        if (region->terms[side] != TERM_ZERO)
            source_add_branch(walk->context.source, branch);
    }
}

/* One within a macro has the text of the definition, and the macro's name. One within a system
 * header's macro has no extent, and gets the text of the use. */
static struct term term_of(const struct walk *walk, const struct mapped_file *file,
                           const struct region *region, struct fork fork)
{
    const struct function_map *map = walk->context.map;
    uint64_t place = PLACE_AT(fork.line, fork.column);
    struct term term = {
        .line = fork.line, .column = fork.column, .fork = fork.key, .ways = {1, 0}, .place = place};
    if (!walk->context.wants_terms)
        return term;
    const struct source_lines *text = walk->context.texts[file - map->files];
    uint64_t end = region->end;
    if (region->start == end && bracket_closing_call(text, end) != end)
        end = bracket_closing_call(text, end) + 1;
    term.text = source_excerpt(text, region->start, end);
    if (text_equal(term.text, ":"))
        term.text = "the range has another element";
    const char *macro =
        file->user ? word_take(walk->context.texts[map->main], &place, UINT64_MAX) : "";
    if (*macro && *term.text)
        term.text = text_format("%s in %s", term.text, macro);
    else if (!*term.text)
        term.text = *macro ? macro : text_format("the condition at column %" PRIu32, fork.column);
    return term;
}

static void add_term(const struct walk *walk, struct term term)
{
    if (term.text)
        source_add_term(walk->context.source, term);
}

/* A decision's outcome is the value of its last condition. */
static int next_of(const struct region *condition, bool value)
{
    if (condition->next[value] != CONDITION_END)
        return condition->next[value];
    return value ? TERM_TRUE : TERM_FALSE;
}

static void close_decision(struct walk *walk)
{
    const struct open_decision *open = &walk->open[--walk->depth];
    struct fork fork = open->fork;
    struct list vectors = {0};
    walk->damaged |= !decision_vectors(&open->decision, walk->context.bitmap, &vectors);
    for (uint32_t i = 0; i < open->decision.found; i++) {
        const struct region *condition = open->decision.conditions[i];
        struct term term = open->terms[i];
        if (condition->terms[0] != TERM_ZERO && condition->terms[1] != TERM_ZERO)
            source_add_condition(walk->context.source, (struct condition){.line = fork.line,
                                                                          .column = fork.column,
                                                                          .decision = fork.key,
                                                                          .index = i,
                                                                          .own_line = term.line});
        term.decision_place = PLACE_AT(fork.line, fork.column);
        term.decision = fork.key;
        term.index = i;
        term.next[0] = next_of(condition, false);
        term.next[1] = next_of(condition, true);
        add_term(walk, term);
    }
    for (size_t i = 0; i < vectors.count; i++)
        source_add_vector(walk->context.source, (struct test_vector){0, fork.line, fork.column,
                                                                     fork.key, vectors.items[i]});
}

static bool has_one_extent(const struct region *one, const struct region *other)
{
    return one->start == other->start && one->end == other->end;
}

/* Decisions of one extent, as in a macro's argument, get their conditions in turn, so the first
 * stays innermost. */
static void open_decision(struct walk *walk, const struct region *region, struct fork fork)
{
    const struct region **conditions =
        (const struct region **)arena_allocate(region->condition_count, sizeof(void *));
    struct open_decision *open = ARENA_PUSH(walk->open, walk->depth);
    for (; open > walk->open && has_one_extent(open[-1].decision.region, region); open--) {
        *open = open[-1];
        fork.key++;
    }
    *open = (struct open_decision){{region, conditions, 0},
                                   fork,
                                   arena_allocate(region->condition_count, sizeof(struct term))};
}

/* A decision that has a condition in a system header's macro is never complete, and is left out. */
static void drop_decision(struct walk *walk)
{
    const struct open_decision *open = &walk->open[--walk->depth];
    for (uint32_t i = 0; i < open->decision.region->condition_count; i++)
        add_term(walk, open->terms[i]);
}

static void add_condition(struct walk *walk, const struct region *region, struct term term)
{
    for (; walk->depth; drop_decision(walk)) {
        struct decision *decision = &walk->open[walk->depth - 1].decision;
        if ((uint32_t)region->condition >= decision->region->condition_count ||
            decision->conditions[region->condition])
            continue;
        decision->conditions[region->condition] = region;
        walk->open[walk->depth - 1].terms[region->condition] = term;
        if (++decision->found == decision->region->condition_count)
            close_decision(walk);
        return;
    }
    add_term(walk, term);
}

/* The conditions in a macro's argument, or in a system header's macro, all have one extent. Gives
 * the number of such a one from 1, and else 0. The others start with it. */
static uint32_t part_of(const struct region *first, const struct region *end,
                        const struct region *own)
{
    uint32_t part = 1;
    bool has_others = false;
    for (const struct region *other = first; other < end; other++) {
        if (!region_is_branch(other) || other->end != own->end || other->terms[0] == own->terms[0])
            continue;
        has_others = true;
        part += other < own;
    }
    return has_others ? part : 0;
}

/* One side of a branch is what enters it, less the counter of the other. */
static bool leads_to(const struct function_map *map, const struct region *branch,
                     const struct region *next)
{
    for (int side = 0; side < 2; side++) {
        const uint32_t *operands = function_map_operands(map, next->terms[side]);
        if (operands && function_map_counter(operands[0]) != SIZE_MAX &&
            (operands[0] == branch->terms[0] || operands[0] == branch->terms[1]))
            return true;
    }
    return false;
}

/* clang lists the left operand of && or || after the conditions within the right one. */
static void order_parts(const struct function_map *map, struct region *first,
                        const struct region *end)
{
    for (struct region *part = first; part < end; part++) {
        struct region *place = part;
        for (struct region *other = part;
             region_is_branch(part) && other > first && part - other < MOST_PARTS &&
             region_is_branch(other - 1) && other[-1].end == part->end;
             other--)
            if (leads_to(map, part, other - 1))
                place = other - 1;
        struct region left = *part;
        memmove(place + 1, place, (size_t)(part - place) * sizeof *part);
        *place = left;
    }
}

static void walk_file(struct walk *walk, const struct mapped_file *file, uint64_t use,
                      uint64_t path)
{
    for (size_t first = 0, end = 0; first < file->count; first = end) {
        while (end < file->count && file->regions[end].start == file->regions[first].start)
            end++;
        order_parts(walk->context.map, file->regions + first, file->regions + end);
        for (const struct region *region = file->regions + first; region < file->regions + end;
             region++)
            if (region->kind == REGION_DECISION)
                open_decision(walk, region, fork_of(walk, region, use, path));
        for (const struct region *region = file->regions + first; region < file->regions + end;
             region++) {
            if (!region_is_branch(region))
                continue;
            uint32_t part = part_of(file->regions + first, file->regions + end, region);
            struct fork fork = fork_of(walk, region, use, path);
            fork.key += part;
            struct term term = term_of(walk, file, region, fork);
            if (part && term.text)
                term.text = text_format("part %" PRIu32 " of %s", part, term.text);
            add_branches(walk, file, region, fork);
            if (region->kind == REGION_CONDITION)
                add_condition(walk, region, term);
            else
                add_term(walk, term);
        }
        for (const struct region *region = file->regions + first; region < file->regions + end;
             region++) {
            if (!use)
                walk->ordinal = 0;
            if (region->kind == REGION_EXPANSION)
                walk_file(walk, &walk->context.map->files[region->expanded],
                          use ? use : region->start, hash_number(path, region->start));
        }
    }
}

bool forks_add(struct fork_context context, size_t file, uint64_t key)
{
    struct walk walk = {.context = context};
    walk_file(&walk, &context.map->files[file], 0, key);
    while (walk.depth)
        drop_decision(&walk);
    return !walk.damaged;
}
