#include "tool/model/rows.h"

#include "base/text.h"

#include <string.h>

static void release(struct rows rows, size_t index, const struct row_type *type)
{
    if (type->release)
        type->release(row_at(rows, index));
}

static bool is_settled(struct rows rows, const struct row_type *type)
{
    for (size_t i = 1; i < rows.count; i++)
        if (type->compare(row_at(rows, i - 1), row_at(rows, i)) >= 0)
            return false;
    return true;
}

size_t rows_settle(struct rows rows, const struct row_type *type)
{
    if (is_settled(rows, type))
        return rows.count;
    array_sort(rows.items, rows.count, rows.size, type->compare);
    size_t kept = 1;
    for (size_t i = 1; i < rows.count; i++) {
        if (type->compare(row_at(rows, kept - 1), row_at(rows, i)) == 0) {
            *row_count(rows, kept - 1) += *row_count(rows, i);
            release(rows, i, type);
        } else {
            memmove(row_at(rows, kept++), row_at(rows, i), rows.size);
        }
    }
    return kept;
}

size_t rows_sweep(struct rows rows, const struct row_type *type)
{
    size_t kept = 0;
    for (size_t i = 0; i < rows.count; i++) {
        if (!*row_line(rows, i))
            release(rows, i, type);
        else if (kept++ < i)
            memcpy(row_at(rows, kept - 1), row_at(rows, i), rows.size);
    }
    return kept;
}

size_t rows_position(struct rows rows, uint32_t line)
{
    size_t low = 0;
    for (size_t high = rows.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (*row_line(rows, middle) < line)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct rows rows_on_line(struct rows rows, uint32_t line)
{
    size_t first = rows_position(rows, line);
    size_t end = first;
    while (end < rows.count && *row_line(rows, end) == line)
        end++;
    return (struct rows){end > first ? row_at(rows, first) : NULL, end - first, rows.size};
}

size_t rows_covered(struct rows rows)
{
    size_t covered = 0;
    for (size_t i = 0; i < rows.count; i++)
        covered += *row_count(rows, i) != 0;
    return covered;
}
