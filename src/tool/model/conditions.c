#include "tool/model/conditions.h"

#include "base/arena.h"
#include "base/map.h"
#include "tool/model/decisions.h"
#include "tool/source/source_lines.h"

#include <string.h>

enum {
    MOST_VECTORS = 256, /* that are tried for one decision */
    MOST_TERMS = 64
};

/* Vectors are spelled as in a test_vector. */
struct decision {
    const struct term *terms[MOST_TERMS];
    size_t count;
    struct list possible, seen;
};

static const struct branch *find_way(const struct source *source, const struct term *term,
                                     bool value)
{
    struct branches branches = source_branches_at(source, term->line);
    for (const struct branch *branch = branches.items; branch < branches.items + branches.count;
         branch++)
        if (branch->column == term->column && branch->fork == term->fork &&
            branch->index == term->ways[value])
            return branch;
    return NULL;
}

static const struct condition *find_condition(const struct source *source, const struct term *term)
{
    struct conditions all = source_conditions_at(source, LINE_OF(term->decision_place));
    for (const struct condition *one = all.items; one < all.items + all.count; one++)
        if (one->column == COLUMN_OF(term->decision_place) && one->decision == term->decision &&
            one->index == term->index)
            return one;
    return NULL;
}

/* One variable or comparison may stand twice in a decision, and has one value. */
static bool can_happen(const struct decision *decision, const char *values)
{
    for (size_t i = 0; i < decision->count; i++)
        for (size_t other = 0; other < i && values[i] != '-'; other++)
            if (values[other] != '-' && values[other] != values[i] &&
                text_equal(decision->terms[i]->text, decision->terms[other]->text) &&
                !strpbrk(decision->terms[i]->text, "(+-"))
                return false;
    return true;
}

static void list_vectors(struct decision *decision, int at, char *values)
{
    if (at < 0 && decision->possible.count < MOST_VECTORS && can_happen(decision, values))
        list_add(&decision->possible, text_format("%c%s", at == TERM_TRUE ? 'T' : 'F', values));
    if (at < 0 || (size_t)at >= decision->count || !decision->terms[at] || values[at] != '-')
        return;
    for (int value = 2; value-- > 0 && decision->possible.count < MOST_VECTORS;) {
        values[at] = value ? 'T' : 'F';
        list_vectors(decision, decision->terms[at]->next[value], values);
    }
    values[at] = '-';
}

static void complete(struct decision *decision, const struct source *source,
                     const struct term *term)
{
    char *values = memset(arena_allocate(decision->count + 1, 1), '-', decision->count);
    list_vectors(decision, 0, values);
    struct rows rows = rows_on_line(ROWS(source->vectors), LINE_OF(term->decision_place));
    for (const struct test_vector *one = rows.items;
         one < (struct test_vector *)rows.items + rows.count; one++)
        if (one->column == COLUMN_OF(term->decision_place) && one->decision == term->decision)
            list_add(&decision->seen, one->values);
}

static const char *partner_of(const struct decision *decision, const char *vector, size_t index)
{
    for (size_t i = 0; i < decision->possible.count; i++) {
        const char *other = decision->possible.items[i];
        if (*other != *vector && decisions_only_difference(vector + 1, other + 1) == index)
            return other;
    }
    return NULL;
}

/* The conditions go by the order of their evaluation, which need not be that of their numbers. */
static const char *spell(const struct decision *decision, const char *vector)
{
    struct list parts = {0};
    for (int at = 0; at >= 0; at = decision->terms[at]->next[vector[at + 1] == 'T'])
        list_add(&parts, text_format("%s is %s", decision->terms[at]->text,
                                     vector[at + 1] == 'T' ? "true" : "false"));
    return list_join(parts, ", ");
}

static const char *needs_to_decide(const struct decision *decision,
                                   const struct named_condition *named)
{
    size_t index = named->term->index;
    for (size_t i = 0; i < decision->seen.count; i++)
        if (partner_of(decision, decision->seen.items[i], index))
            return spell(decision, partner_of(decision, decision->seen.items[i], index));
    for (size_t i = 0; i < decision->possible.count; i++) {
        const char *vector = decision->possible.items[i];
        const char *partner = vector[index + 1] == 'T' ? partner_of(decision, vector, index) : NULL;
        const struct condition *condition = named->condition;
        if (partner && condition->is_by_values && condition->has_one_value)
            return spell(decision,
                         condition->lacks_true != named->term->is_negated ? vector : partner);
        if (partner)
            return text_format("%s; and one in which %s", spell(decision, vector),
                               spell(decision, partner));
    }
    return NULL;
}

static const char *needs_to_branch(const struct named_condition *named)
{
    bool lacks[] = {named->ways[0] && !named->ways[0]->count,
                    named->ways[1] && !named->ways[1]->count};
    if (lacks[0] && lacks[1])
        return text_format("%s is true; and one in which it is false", named->term->text);
    return lacks[0] || lacks[1]
               ? text_format("%s is %s", named->term->text, lacks[1] ? "true" : "false")
               : NULL;
}

static struct decision *decision_of(struct map *decisions, const struct term *term)
{
    uint64_t key[] = {term->decision_place, term->decision};
    void **place = map_place(decisions, KEY_OF(key));
    if (!*place)
        *place = arena_allocate(1, sizeof(struct decision));
    return *place;
}

static int compare_places(const void *left, const void *right)
{
    const struct term *one = ((const struct named_condition *)left)->term;
    const struct term *other = ((const struct named_condition *)right)->term;
    ORDER_BY(one->place, other->place);
    return order_of((uintptr_t)one, (uintptr_t)other);
}

/* Its counts are then with the copies that gcc has inlined, whose branches have no names. */
static bool has_run_elsewhere(const struct source *source, const struct named_condition *named)
{
    struct branches branches = source_branches_at(source, named->term->line);
    const struct line *line = source_line_at(source, named->term->line);
    for (size_t i = 0; i < branches.count; i++)
        if (branches.items[i].count &&
            (&branches.items[i] == named->ways[0] || &branches.items[i] == named->ways[1]))
            return false;
    size_t next = rows_position(ROWS(source->functions), named->term->line + 1);
    return source->may_be_inlined && line && line->count && next &&
           !source->functions.items[next - 1].count;
}

struct named_conditions conditions_list(const struct source *source)
{
    struct named_conditions all = {0};
    struct map decisions = {0};
    struct terms terms = source->terms;
    for (const struct term *term = terms.items; term < terms.items + terms.count; term++) {
        struct decision *decision =
            term->decision_place && term->index < MOST_TERMS ? decision_of(&decisions, term) : NULL;
        if (decision)
            decision->terms[term->index] = term;
        if (decision && term->index >= decision->count)
            decision->count = term->index + 1;
        struct named_condition named = {
            LINE_OF(term->place),
            term,
            {find_way(source, term, false), find_way(source, term, true)},
            decision ? find_condition(source, term) : NULL,
            NULL};
        if ((named.ways[0] || named.ways[1]) && !has_run_elsewhere(source, &named))
            *ARENA_PUSH(all.items, all.count) = named;
    }
    for (struct named_condition *named = all.items; named < all.items + all.count; named++) {
        if (named->condition && !named->condition->count) {
            struct decision *decision = decision_of(&decisions, named->term);
            if (!decision->possible.count)
                complete(decision, source, named->term);
            named->needs = needs_to_decide(decision, named);
        }
        if (!named->needs)
            named->needs = needs_to_branch(named);
    }
    map_free(&decisions);
    array_sort(all.items, all.count, sizeof *all.items, compare_places);
    return all;
}
