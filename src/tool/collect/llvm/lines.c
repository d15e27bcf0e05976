#include "tool/collect/llvm/lines.h"

#include "base/arena.h"
#include "base/heap.h"

#include <stdlib.h>
#include <string.h>

/* A line's count is the highest of the region that reaches into it and those that start in it. */
struct body_line {
    uint64_t count, of_starts;
    bool is_code, has_start;
};

struct body {
    struct source *source;
    uint64_t start;
    struct body_line *lines;
    size_t count;
};

static uint64_t higher(uint64_t one, uint64_t other)
{
    return one > other ? one : other;
}

/* A region comes before those within it, and before those of its extent that it wins over. */
static int compare_regions(const void *left, const void *right)
{
    const struct region *one = *(const struct region *const *)left;
    const struct region *other = *(const struct region *const *)right;
    ORDER_BY(one->start, other->start);
    ORDER_BY(other->end, one->end);
    ORDER_BY(one->kind, other->kind);
    return (one < other) - (one > other);
}

struct sweep {
    const struct region **regions, **open;
    size_t count, next, depth;
};

static struct sweep start_sweep(const struct mapped_file *file)
{
    struct sweep sweep = {
        .regions = (const struct region **)arena_allocate(2 * file->count, sizeof(void *))};
    sweep.open = sweep.regions + file->count;
    size_t count = 0;
    for (const struct region *region = file->regions; region < file->regions + file->count;
         region++)
        if (region->kind <= REGION_GAP && region->start < region->end)
            sweep.regions[count++] = region;
    array_sort((void *)sweep.regions, count, sizeof(void *), compare_regions);
    for (size_t i = 0; i < count; i++)
        if (!i || sweep.regions[i]->start != sweep.regions[sweep.count - 1]->start ||
            sweep.regions[i]->end != sweep.regions[sweep.count - 1]->end)
            sweep.regions[sweep.count++] = sweep.regions[i];
    return sweep;
}

/* After a `do` loop with a `break`, or a macro with a call that does not return, clang may lay a
 * gap that cannot run up to the next statement. A statement that truly cannot run would start a
 * region of its own. */
static uint64_t carried_count(const struct sweep *sweep, uint32_t number)
{
    const struct region *top = sweep->open[sweep->depth - 1];
    bool is_false_gap =
        top->kind == REGION_GAP && top->terms[0] == TERM_ZERO && LINE_OF(top->end) == number &&
        top == sweep->regions[sweep->next - 1] &&
        (sweep->next == sweep->count || LINE_OF(sweep->regions[sweep->next]->start) > number);
    for (size_t i = sweep->depth; is_false_gap && i-- > 0;)
        if (sweep->open[i]->end > top->end)
            return (uint64_t)sweep->open[i]->counts[0];
    return (uint64_t)top->counts[0];
}

static struct body_line count_line(struct sweep *sweep, uint32_t number)
{
    while (sweep->depth && LINE_OF(sweep->open[sweep->depth - 1]->end) < number)
        sweep->depth--;
    const struct region *reaching = sweep->depth ? sweep->open[sweep->depth - 1] : NULL;
    struct body_line line = {.is_code = reaching && reaching->kind != REGION_SKIPPED};
    uint64_t carried = line.is_code ? carried_count(sweep, number) : 0;
    for (bool first = true;
         sweep->next < sweep->count && LINE_OF(sweep->regions[sweep->next]->start) == number;) {
        const struct region *region = sweep->regions[sweep->next++];
        sweep->open[sweep->depth++] = region;
        if (sweep->next < sweep->count && sweep->regions[sweep->next]->start == region->start)
            continue;
        if (first && region->kind == REGION_SKIPPED &&
            (!reaching || reaching->end >= region->start))
            line.is_code = false;
        if (region->kind <= REGION_EXPANSION) {
            line.has_start = true;
            line.of_starts = higher(line.of_starts, (uint64_t)region->counts[0]);
        }
        first = false;
    }
    line.is_code |= line.has_start;
    line.count = line.is_code ? higher(carried, line.of_starts) : 0;
    return line;
}

static struct body *body_for(struct bodies *bodies, struct source *source, uint64_t start,
                             size_t count)
{
    uint64_t key[] = {(uintptr_t)source, start};
    void **place = map_place(&bodies->by_start, KEY_OF(key));
    if (!*place) {
        *place = heap_copy(&(struct body){source, start, NULL, 0}, sizeof(struct body));
        bodies->items =
            (struct body **)heap_grow((void *)bodies->items, bodies->count, sizeof(void *));
        bodies->items[bodies->count++] = *place;
    }
    struct body *body = *place;
    if (body->count < count) {
        body->lines = heap_resize(body->lines, count, sizeof *body->lines);
        memset(body->lines + body->count, 0, (count - body->count) * sizeof *body->lines);
        body->count = count;
    }
    return body;
}

void bodies_add(struct bodies *bodies, struct source *source, const struct mapped_file *file)
{
    struct sweep sweep = start_sweep(file);
    if (!sweep.count)
        return;
    uint32_t first = LINE_OF(sweep.regions[0]->start);
    uint64_t end = 0;
    for (size_t i = 0; i < sweep.count; i++)
        end = higher(end, sweep.regions[i]->end);
    struct body *body = body_for(bodies, source, sweep.regions[0]->start, LINE_OF(end) - first + 1);
    for (uint32_t number = first; number <= LINE_OF(end); number++) {
        struct body_line line = count_line(&sweep, number);
        struct body_line *sum = &body->lines[number - first];
        *sum = (struct body_line){sum->count + line.count, sum->of_starts + line.of_starts,
                                  sum->is_code || line.is_code, sum->has_start || line.has_start};
    }
}

static int compare_bodies(const void *left, const void *right)
{
    const struct body *one = *(struct body *const *)left;
    const struct body *other = *(struct body *const *)right;
    ORDER_BY((uintptr_t)one->source, (uintptr_t)other->source);
    return order_of(one->start, other->start);
}

/* After its first line, a lambda hides the regions of the function around it. */
static void lay_over(struct body_line *lines, const struct body *body)
{
    for (size_t i = 0; i < body->count; i++) {
        struct body_line *under = &lines[i];
        const struct body_line *over = &body->lines[i];
        *under = (struct body_line){higher(i ? under->of_starts : under->count, over->count),
                                    higher(under->of_starts, over->of_starts),
                                    over->is_code || (i ? under->has_start : under->is_code),
                                    over->has_start || under->has_start};
    }
}

/* Takes the bodies that share lines with the first, and returns how many those are. */
static size_t commit_group(struct body **bodies, size_t count)
{
    uint32_t first = LINE_OF(bodies[0]->start);
    size_t span = 1;
    size_t taken = 0;
    for (; taken < count && bodies[taken]->source == bodies[0]->source &&
           LINE_OF(bodies[taken]->start) - first < span;
         taken++)
        span = (size_t)higher(span, LINE_OF(bodies[taken]->start) - first + bodies[taken]->count);
    struct arena_mark mark = arena_mark();
    struct body_line *lines = arena_allocate(span, sizeof *lines);
    for (size_t i = 0; i < taken; i++)
        lay_over(lines + (LINE_OF(bodies[i]->start) - first), bodies[i]);
    for (uint32_t i = 0; i < span; i++)
        if (lines[i].is_code)
            source_add_line(bodies[0]->source,
                            (struct line){.line = first + i, .count = lines[i].count});
    arena_release(mark);
    return taken;
}

void bodies_commit(struct bodies *bodies)
{
    array_sort((void *)bodies->items, bodies->count, sizeof(void *), compare_bodies);
    for (size_t done = 0; done < bodies->count;)
        done += commit_group(bodies->items + done, bodies->count - done);
    for (size_t i = 0; i < bodies->count; i++) {
        free(bodies->items[i]->lines);
        free(bodies->items[i]);
    }
    free((void *)bodies->items);
    map_free(&bodies->by_start);
    *bodies = (struct bodies){0};
}
