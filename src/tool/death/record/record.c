#include "tool/death/record/record.h"

#include "base/arena.h"

#include <inttypes.h>

static struct bytes key_of(struct counts_id id)
{
    return text_bytes(text_format("%d %" PRIx64 " %" PRIx64 " %s", (int)id.format, id.build,
                                  id.origin, id.format == COUNTS_GCOV ? id.path : ""));
}

struct group *record_find(const struct record *record, struct counts_id id)
{
    return map_get(&record->index, key_of(id));
}

struct group *record_group(struct record *record, struct counts_id id)
{
    void **place = map_place(&record->index, key_of(id));
    if (!*place) {
        struct group *group = arena_allocate(1, sizeof *group);
        group->id = id;
        record->groups =
            (struct group **)arena_grow((void *)record->groups, record->count, sizeof(void *));
        record->groups[record->count++] = *place = group;
    }
    return *place;
}

/* Of the group's row that the text describes; or `count`, if there has been none. */
static size_t index_of(struct record *record, const struct group *group, const char *text,
                       size_t count)
{
    return map_index(&record->index,
                     text_bytes(text_format("row %p %s", (const void *)group, text)), count);
}

static void add_wrapping(int64_t *sum, int64_t more)
{
    *sum = (int64_t)((uint64_t)*sum + (uint64_t)more);
}

void record_add_call(struct record *record, struct group *group, struct unfinished_call call)
{
    const char *text = text_format(
        "call %" PRIu32 " %" PRIu32 " %d %" PRIu32 " %" PRIu32 " %" PRIu32 " %s\n%s\n%s", call.line,
        call.column, call.is_running, call.function.identity, call.function.checksum,
        call.block_line, call.symbol, call.folder, call.name);
    size_t at = index_of(record, group, text, group->call_count);
    if (at < group->call_count)
        add_wrapping(&group->calls[at].count, call.count);
    else
        *ARENA_PUSH(group->calls, group->call_count) = call;
}

void record_add_repair(struct record *record, struct group *group, struct counter_repair repair)
{
    const char *text =
        text_format("repair %" PRIu32 " %" PRIu32 " %" PRIu32, repair.function.identity,
                    repair.function.checksum, repair.counter);
    size_t at = index_of(record, group, text, group->repair_count);
    if (at < group->repair_count)
        add_wrapping(&group->repairs[at].amount, repair.amount);
    else
        *ARENA_PUSH(group->repairs, group->repair_count) = repair;
}

void record_add_adjustment(struct record *record, struct group *group, struct adjustment adjustment)
{
    const char *text = text_format("adjustment %" PRIu32 " %" PRIu32 " %" PRIu32 " %s\n%s",
                                   adjustment.line, adjustment.branch, adjustment.branch_count,
                                   adjustment.function, adjustment.file);
    size_t at = index_of(record, group, text, group->adjustment_count);
    if (at < group->adjustment_count)
        add_wrapping(&group->adjustments[at].amount, adjustment.amount);
    else
        *ARENA_PUSH(group->adjustments, group->adjustment_count) = adjustment;
}

void record_add_death(struct record *record, struct group *group, struct listed_death death)
{
    struct buffer text = {0};
    buffer_add_format(&text, "death %s", death.cause);
    for (const struct listed_thread *thread = death.threads;
         thread < death.threads + death.thread_count; thread++)
        for (size_t i = 0; i < thread->count; i++)
            buffer_add_format(&text, "\n%zu %" PRIu32 " %s %s/%s", i, thread->frames[i].line,
                              thread->frames[i].function, thread->frames[i].folder,
                              thread->frames[i].name);
    size_t at = index_of(record, group, buffer_text(&text), group->death_count);
    if (at < group->death_count)
        add_wrapping(&group->deaths[at].count, death.count);
    else
        *ARENA_PUSH(group->deaths, group->death_count) = death;
}

static int64_t times(int sign, int64_t number)
{
    return sign > 0 ? number : (int64_t)(0 - (uint64_t)number);
}

void record_add_rows(struct record *record, struct group *group, const struct group *more, int sign)
{
    if (sign > 0)
        group->observed += more->observed;
    for (size_t i = 0; i < more->call_count; i++) {
        struct unfinished_call call = more->calls[i];
        call.count = times(sign, call.count);
        record_add_call(record, group, call);
    }
    for (size_t i = 0; i < more->repair_count; i++) {
        struct counter_repair repair = more->repairs[i];
        repair.amount = times(sign, repair.amount);
        record_add_repair(record, group, repair);
    }
    for (size_t i = 0; i < more->adjustment_count; i++) {
        struct adjustment adjustment = more->adjustments[i];
        adjustment.amount = times(sign, adjustment.amount);
        record_add_adjustment(record, group, adjustment);
    }
    for (size_t i = 0; i < more->death_count; i++) {
        struct listed_death death = more->deaths[i];
        death.count = times(sign, death.count);
        record_add_death(record, group, death);
    }
}

void record_close(struct record *record)
{
    map_free(&record->index);
}
