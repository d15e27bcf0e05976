/* What the lists of a source have in common. Each type of row starts with ROW_HEAD, and a settled
 * list is in the order of its lines. */
#ifndef TOOL_MODEL_ROWS_H
#define TOOL_MODEL_ROWS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ROW_HEAD                                                                                   \
    uint64_t count;                                                                                \
    uint32_t line

/* A view of a list of any type. */
struct rows {
    void *items;
    size_t count, size;
};

#define ROWS(list) ((struct rows){(list).items, (list).count, sizeof *(list).items})

struct row_type {
    int (*compare)(const void *one, const void *other); /* by line first; equal rows add up */
    void (*release)(void *row);                         /* may be NULL */
};

struct row_head {
    ROW_HEAD;
};

static inline char *row_at(struct rows rows, size_t index)
{
    return (char *)rows.items + index * rows.size;
}

static inline uint64_t *row_count(struct rows rows, size_t index)
{
    return (void *)(row_at(rows, index) + offsetof(struct row_head, count));
}

static inline uint32_t *row_line(struct rows rows, size_t index)
{
    return (void *)(row_at(rows, index) + offsetof(struct row_head, line));
}

/* These return how many rows are left. Settling sorts and adds up; sweeping removes those whose
 * line has been set to 0. */
size_t rows_settle(struct rows rows, const struct row_type *type);
size_t rows_sweep(struct rows rows, const struct row_type *type);

/* For settled rows: the index of the first one that is on the line or after it. */
size_t rows_position(struct rows rows, uint32_t line);

/* For settled rows. Its items are NULL if there are none. */
struct rows rows_on_line(struct rows rows, uint32_t line);

/* How many have a count. */
size_t rows_covered(struct rows rows);

static inline bool rows_lie_between(struct rows rows, uint32_t first_line, uint32_t last_line)
{
    return rows_position(rows, first_line) < rows_position(rows, last_line + 1);
}

#endif
