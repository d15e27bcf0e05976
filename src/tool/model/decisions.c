#include "tool/model/decisions.h"

static int compare_decisions(const struct test_vector *vector, const struct condition *condition)
{
    ORDER_BY(vector->line, condition->line);
    ORDER_BY(vector->column, condition->column);
    return order_of(vector->decision, condition->decision);
}

size_t decisions_only_difference(const char *one, const char *other)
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
static bool decides(const struct condition *condition, const struct test_vector *vectors,
                    size_t count)
{
    for (size_t no = 0; no < count && *vectors[no].values == 'F'; no++)
        for (size_t yes = count - 1; *vectors[yes].values == 'T'; yes--)
            if (decisions_only_difference(vectors[no].values + 1, vectors[yes].values + 1) ==
                condition->index)
                return true;
    return false;
}

void decisions_judge(struct source *source)
{
    struct test_vectors vectors = source->vectors;
    for (size_t i = 0, first = 0, end = 0; i < source->conditions.count; i++) {
        struct condition *condition = &source->conditions.items[i];
        while (first < vectors.count && compare_decisions(&vectors.items[first], condition) < 0)
            first++;
        while (end < vectors.count && compare_decisions(&vectors.items[end], condition) <= 0)
            end++;
        if (condition->is_by_values) {
            condition->has_one_value = condition->count != 0;
            condition->lacks_true = !(condition->count % DECIDES_IF_FALSE);
            condition->count = !condition->lacks_true && condition->count >= DECIDES_IF_FALSE;
        } else if (first < end) {
            condition->count = decides(condition, vectors.items + first, end - first);
        }
    }
}
