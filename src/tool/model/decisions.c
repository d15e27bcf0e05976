#include "tool/model/decisions.h"

static int compare_decisions(const struct item *one, const struct item *other)
{
    int order = order_of(one->line, other->line);
    order = order ? order : order_of(one->column, other->column);
    return order ? order : order_of(one->key, other->key);
}

/* The one condition that both have evaluated and that differs, or SIZE_MAX. */
static size_t only_difference(const char *one, const char *other)
{
    size_t found = SIZE_MAX;
    for (size_t i = 0; one[i] && other[i]; i++) {
        if (one[i] == other[i] || one[i] == '-' || other[i] == '-')
            continue;
        if (found != SIZE_MAX)
            return SIZE_MAX;
        found = i;
    }
    return found;
}

/* The vectors are sorted, so those with a false outcome come first. */
static bool decides(const struct item *condition, struct items vectors)
{
    for (size_t no = 0; no < vectors.count && *vectors.items[no].name == 'F'; no++)
        for (size_t yes = vectors.count - 1; *vectors.items[yes].name == 'T'; yes--)
            if (only_difference(vectors.items[no].name + 1, vectors.items[yes].name + 1) ==
                condition->index)
                return true;
    return false;
}

void decisions_judge(struct source *source)
{
    struct items conditions = source->kinds[ITEM_CONDITION];
    struct items vectors = source->kinds[ITEM_VECTOR];
    for (size_t i = 0, first = 0, end = 0; i < conditions.count && vectors.count; i++) {
        struct item *condition = &conditions.items[i];
        while (first < vectors.count && compare_decisions(&vectors.items[first], condition) < 0)
            first++;
        end = end < first ? first : end;
        while (end < vectors.count && compare_decisions(&vectors.items[end], condition) == 0)
            end++;
        condition->count =
            decides(condition, (struct items){vectors.items + first, end - first, 0});
    }
}
