#include "tool/model/source.h"

#include "base/heap.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

static int compare_lines(const void *left, const void *right)
{
    return order_of(((const struct line *)left)->line, ((const struct line *)right)->line);
}

static int compare_functions(const void *left, const void *right)
{
    const struct function *one = left;
    const struct function *other = right;
    ORDER_BY(one->line, other->line);
    ORDER_BY(one->column, other->column);
    ORDER_BY(one->producer, other->producer);
    ORDER_BY(one->in_macro, other->in_macro);
    ORDER_BY(one->is_unused, other->is_unused);
    ORDER_BY(one->end_line, other->end_line);
    return strcmp(one->name, other->name);
}

static int compare_branches(const void *left, const void *right)
{
    const struct branch *one = left;
    const struct branch *other = right;
    ORDER_BY(one->line, other->line);
    ORDER_BY(one->column, other->column);
    ORDER_BY(one->fork, other->fork);
    ORDER_BY(one->index, other->index);
    ORDER_BY(one->is_imported, other->is_imported);
    return order_of(one->is_throw, other->is_throw);
}

static int compare_conditions(const void *left, const void *right)
{
    const struct condition *one = left;
    const struct condition *other = right;
    ORDER_BY(one->line, other->line);
    ORDER_BY(one->column, other->column);
    ORDER_BY(one->decision, other->decision);
    return order_of(one->index, other->index);
}

static int compare_terms(const void *left, const void *right)
{
    const struct term *one = left;
    const struct term *other = right;
    ORDER_BY(one->line, other->line);
    ORDER_BY(one->column, other->column);
    ORDER_BY(one->fork, other->fork);
    return order_of(one->ways[0], other->ways[0]);
}

static int compare_vectors(const void *left, const void *right)
{
    const struct test_vector *one = left;
    const struct test_vector *other = right;
    ORDER_BY(one->line, other->line);
    ORDER_BY(one->column, other->column);
    ORDER_BY(one->decision, other->decision);
    return strcmp(one->values, other->values);
}

static int compare_spans(const void *left, const void *right)
{
    const struct code_span *one = left;
    const struct code_span *other = right;
    ORDER_BY(one->line, other->line);
    ORDER_BY(one->column, other->column);
    ORDER_BY(one->end_column, other->end_column);
    ORDER_BY(one->end_line, other->end_line);
    return order_of(one->ordinal, other->ordinal);
}

static int compare_doubts(const void *left, const void *right)
{
    const struct doubt *one = left;
    const struct doubt *other = right;
    ORDER_BY(one->line, other->line);
    ORDER_BY(one->reason, other->reason);
    return order_of(one->last_line, other->last_line);
}

static void release_function(void *row)
{
    struct function *function = row;
    for (size_t i = 0; i < function->instance_count; i++)
        free((void *)function->instances[i].name);
    free(function->instances);
    free((void *)function->name);
}

static void release_term(void *term)
{
    free((void *)((struct term *)term)->text);
}

static void release_vector(void *vector)
{
    free((void *)((struct test_vector *)vector)->values);
}

static const struct row_type line_type = {compare_lines, NULL};
static const struct row_type function_type = {compare_functions, release_function};
static const struct row_type branch_type = {compare_branches, NULL};
static const struct row_type condition_type = {compare_conditions, NULL};
static const struct row_type term_type = {compare_terms, release_term};
static const struct row_type vector_type = {compare_vectors, release_vector};
static const struct row_type span_type = {compare_spans, NULL};
static const struct row_type doubt_type = {compare_doubts, NULL};

/* Returns the items, with room for one more. Settling before each growth keeps a header that a
 * thousand units include from being held a thousand times. */
static void *make_room(struct rows rows, const struct row_type *type, size_t *count,
                       size_t *capacity)
{
    if (*count < *capacity)
        return rows.items;
    *count = rows_settle(rows, type);
    *capacity = 2 * *count + 4;
    return heap_resize(rows.items, *capacity, rows.size);
}

#define PUSH(list, type)                                                                           \
    ((list).items = make_room(ROWS(list), &(type), &(list).count, &(list).capacity),               \
     &(list).items[(list).count++])

static uint64_t unwrapped(struct source *source, uint64_t count)
{
    source->wrapped_counts += count >= WRAPPED_COUNT;
    return count < WRAPPED_COUNT ? count : 0;
}

void source_add_line(struct source *source, struct line line)
{
    line.count = unwrapped(source, line.count);
    *PUSH(source->lines, line_type) = line;
}

void source_add_function(struct source *source, struct function function)
{
    function.count = unwrapped(source, function.count);
    function.name = heap_text(function.name);
    *PUSH(source->functions, function_type) = function;
}

void source_add_branch(struct source *source, struct branch branch)
{
    branch.count = unwrapped(source, branch.count);
    *PUSH(source->branches, branch_type) = branch;
}

void source_add_condition(struct source *source, struct condition condition)
{
    *PUSH(source->conditions, condition_type) = condition;
}

void source_add_term(struct source *source, struct term term)
{
    term.text = heap_text(term.text);
    *PUSH(source->terms, term_type) = term;
}

void source_add_vector(struct source *source, struct test_vector vector)
{
    vector.values = heap_text(vector.values);
    *PUSH(source->vectors, vector_type) = vector;
}

void source_add_span(struct source *source, struct code_span span)
{
    span.count = unwrapped(source, span.count);
    *PUSH(source->spans, span_type) = span;
}

void source_add_doubt(struct source *source, struct doubt doubt)
{
    if (doubt.count && doubt.line && doubt.line <= doubt.last_line)
        *PUSH(source->doubts, doubt_type) = doubt;
}

void source_add_all(struct source *source, const struct source *more)
{
    for (size_t i = 0; i < more->lines.count; i++)
        source_add_line(source, more->lines.items[i]);
    for (size_t i = 0; i < more->functions.count; i++)
        source_add_function(source, more->functions.items[i]);
    for (size_t i = 0; i < more->branches.count; i++)
        source_add_branch(source, more->branches.items[i]);
    for (size_t i = 0; i < more->conditions.count; i++)
        source_add_condition(source, more->conditions.items[i]);
    for (size_t i = 0; i < more->terms.count; i++)
        source_add_term(source, more->terms.items[i]);
    for (size_t i = 0; i < more->vectors.count; i++)
        source_add_vector(source, more->vectors.items[i]);
    for (size_t i = 0; i < more->spans.count; i++)
        source_add_span(source, more->spans.items[i]);
    for (size_t i = 0; i < more->doubts.count; i++)
        source_add_doubt(source, more->doubts.items[i]);
    source->in_flight |= more->in_flight;
    source->is_compiled |= more->is_compiled;
    source->measures |= more->measures;
    source->wrapped_counts += more->wrapped_counts;
    if (more->threads > source->threads)
        source->threads = more->threads;
}

/* `change` returns how many rows it leaves. */
static void change_lists(struct source *source,
                         size_t (*change)(struct rows, const struct row_type *))
{
    source->lines.count = change(ROWS(source->lines), &line_type);
    source->functions.count = change(ROWS(source->functions), &function_type);
    source->branches.count = change(ROWS(source->branches), &branch_type);
    source->conditions.count = change(ROWS(source->conditions), &condition_type);
    source->terms.count = change(ROWS(source->terms), &term_type);
    source->vectors.count = change(ROWS(source->vectors), &vector_type);
    source->spans.count = change(ROWS(source->spans), &span_type);
    source->doubts.count = change(ROWS(source->doubts), &doubt_type);
}

void source_settle(struct source *source)
{
    change_lists(source, rows_settle);
}

void source_sweep(struct source *source)
{
    change_lists(source, rows_sweep);
}

static size_t free_rows(struct rows rows, const struct row_type *type)
{
    for (size_t i = 0; i < rows.count; i++)
        *row_line(rows, i) = 0;
    rows_sweep(rows, type);
    free(rows.items);
    return 0;
}

void source_empty(struct source *source)
{
    change_lists(source, free_rows);
    free((void *)source->versions.earlier_build);
    *source = (struct source){.path = source->path, .is_only_system = source->is_only_system};
}

struct rows source_rows(const struct source *source, enum measure measure)
{
    switch (measure) {
    case MEASURE_LINES:
        return ROWS(source->lines);
    case MEASURE_FUNCTIONS:
        return ROWS(source->functions);
    case MEASURE_BRANCHES:
        return ROWS(source->branches);
    case MEASURE_CONDITIONS:
        return ROWS(source->conditions);
    default:
        return ROWS(source->spans);
    }
}

struct line *source_line_at(const struct source *source, uint32_t line)
{
    return rows_on_line(ROWS(source->lines), line).items;
}

uint64_t source_highest_count(const struct source *source, uint32_t first, uint32_t last)
{
    struct lines lines = source->lines;
    uint64_t highest = 0;
    for (size_t i = rows_position(ROWS(lines), first);
         i < lines.count && lines.items[i].line <= last; i++)
        if (lines.items[i].count > highest)
            highest = lines.items[i].count;
    return highest;
}

struct branches source_branches_at(const struct source *source, uint32_t line)
{
    struct rows rows = rows_on_line(ROWS(source->branches), line);
    return (struct branches){rows.items, rows.count, 0};
}

struct conditions source_conditions_at(const struct source *source, uint32_t line)
{
    struct rows rows = rows_on_line(ROWS(source->conditions), line);
    return (struct conditions){rows.items, rows.count, 0};
}

struct code_spans source_spans_at(const struct source *source, uint32_t line)
{
    struct rows rows = rows_on_line(ROWS(source->spans), line);
    return (struct code_spans){rows.items, rows.count, 0};
}
