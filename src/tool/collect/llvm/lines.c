#include "tool/collect/llvm/lines.h"

#include "base/arena.h"
#include "base/heap.h"

#include <stdlib.h>
#include <string.h>

struct body {
    struct source *source;
    uint64_t start;
    struct swept_line *lines;
    size_t count;
    bool is_followed; /* by more code on its last line */
};

static uint64_t higher(uint64_t one, uint64_t other)
{
    return one > other ? one : other;
}

static struct body *body_for(struct bodies *bodies, struct source *source, uint64_t start,
                             size_t count)
{
    uint64_t key[] = {(uintptr_t)source, start};
    void **place = map_place(&bodies->by_start, KEY_OF(key));
    if (!*place) {
        *place = heap_copy(&(struct body){source, start, NULL, 0, false}, sizeof(struct body));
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

static bool has_operand_after(const struct source_lines *text, uint64_t place)
{
    const struct source_line *line =
        LINE_OF(place) <= text->count ? &text->items[LINE_OF(place)] : NULL;
    size_t from = COLUMN_OF(place) - 1;
    return line && from < line->text.size &&
           code_has_operand(line->code + from, line->text.size - from);
}

void bodies_add(struct bodies *bodies, struct source *source, struct line_sweep *sweep,
                const struct proofs *proofs)
{
    if (!sweep->count)
        return;
    uint32_t first = LINE_OF(sweep->regions->start);
    struct body *body =
        body_for(bodies, source, sweep->regions->start, LINE_OF(sweep->end) - first + 1);
    body->is_followed = sweep->text && has_operand_after(sweep->text, sweep->end);
    for (uint32_t number = first; number <= LINE_OF(sweep->end); number++) {
        struct swept_line line = line_sweep_next(sweep, number);
        struct swept_line *sum = &body->lines[number - first];
        *sum = (struct swept_line){sum->count + line.count,
                                   sum->doubt + line.doubt,
                                   sum->of_starts + line.of_starts,
                                   sum->is_code || line.is_code,
                                   sum->has_start || line.has_start,
                                   line.count ? proofs && !proofs_have(proofs, number) &&
                                                    (sum->is_unproved || !sum->count)
                                              : sum->is_unproved};
    }
}

static int compare_bodies(const void *left, const void *right)
{
    const struct body *one = *(struct body *const *)left;
    const struct body *other = *(struct body *const *)right;
    ORDER_BY((uintptr_t)one->source, (uintptr_t)other->source);
    return order_of(one->start, other->start);
}

/* A lambda hides the regions of the function around it, but on a line that the two share. */
static void lay_over(struct swept_line *lines, const struct body *body)
{
    for (size_t i = 0; i < body->count; i++) {
        struct swept_line *under = &lines[i];
        const struct swept_line *over = &body->lines[i];
        bool is_shared = !i || (i + 1 == body->count && body->is_followed);
        uint64_t count = higher(is_shared ? under->count : under->of_starts, over->count);
        bool is_proved = over->count > over->doubt || (count > over->count && !under->doubt);
        *under = (struct swept_line){
            count,
            is_proved ? 0 : count,
            higher(under->of_starts, over->of_starts),
            over->is_code || (is_shared ? under->is_code : under->has_start),
            over->has_start || under->has_start,
            (over->is_unproved || !over->count) && (count == over->count || under->is_unproved)};
    }
}

/* Takes the bodies that share lines with the first, and returns how many those are. */
static size_t commit_group(struct body **bodies, size_t count, enum doubt_reason reason)
{
    uint32_t first = LINE_OF(bodies[0]->start);
    size_t span = 1;
    size_t taken = 0;
    for (; taken < count && bodies[taken]->source == bodies[0]->source &&
           LINE_OF(bodies[taken]->start) - first < span;
         taken++)
        span = (size_t)higher(span, LINE_OF(bodies[taken]->start) - first + bodies[taken]->count);
    struct arena_mark mark = arena_mark();
    struct swept_line *lines = arena_allocate(span, sizeof *lines);
    for (size_t i = 0; i < taken; i++)
        lay_over(lines + (LINE_OF(bodies[i]->start) - first), bodies[i]);
    for (uint32_t i = 0; i < span; i++) {
        if (!lines[i].is_code)
            continue;
        source_add_line(bodies[0]->source,
                        (struct line){.line = first + i, .count = lines[i].count});
        source_add_doubt(bodies[0]->source,
                         (struct doubt){lines[i].doubt, first + i, first + i, reason});
        if (lines[i].is_unproved)
            source_add_doubt(bodies[0]->source, (struct doubt){lines[i].count, first + i, first + i,
                                                               DOUBT_UNFINISHED});
    }
    arena_release(mark);
    return taken;
}

void bodies_commit(struct bodies *bodies, enum doubt_reason reason)
{
    array_sort((void *)bodies->items, bodies->count, sizeof(void *), compare_bodies);
    for (size_t done = 0; done < bodies->count;)
        done += commit_group(bodies->items + done, bodies->count - done, reason);
    for (size_t i = 0; i < bodies->count; i++) {
        free(bodies->items[i]->lines);
        free(bodies->items[i]);
    }
    free((void *)bodies->items);
    map_free(&bodies->by_start);
    *bodies = (struct bodies){0};
}
