#include "tool/output/deaths.h"

#include "base/arena.h"
#include "tool/system/terminal.h"

#include <inttypes.h>

enum {
    LISTED_CRASHES = 5,
    LISTED_EXITS = 2
};

bool death_is_crash(const struct run_end *end)
{
    return text_starts(end->cause, "SIG");
}

const struct frame *death_frame(const struct coverage *coverage, const struct thread_end *thread)
{
    for (size_t i = 0; i < thread->count; i++) {
        const struct source *source =
            map_get(&coverage->by_path, text_bytes(thread->frames[i].path));
        if (source && source->lines.count)
            return &thread->frames[i];
    }
    return thread->frames;
}

static int rank_of(const struct death_group *group)
{
    if (text_matches_any(group->ends[0]->cause,
                         "SIGABRT SIGBUS SIGFPE SIGILL SIGSEGV SIGSYS SIGTRAP"))
        return 0;
    return death_is_crash(group->ends[0]) ? 1 : 2;
}

static int compare_groups(const void *left, const void *right)
{
    const struct death_group *one = left;
    const struct death_group *other = right;
    ORDER_BY(rank_of(one), rank_of(other));
    ORDER_BY(other->runs, one->runs);
    return order_of((uintptr_t)one->ends[0], (uintptr_t)other->ends[0]);
}

struct death_groups deaths_group(const struct coverage *coverage)
{
    struct death_groups groups = {0};
    struct map places = {0};
    for (const struct run_end *end = coverage->ends; end < coverage->ends + coverage->end_count;
         end++) {
        if (text_equal(end->cause, "exit"))
            continue;
        const struct frame *frame = death_frame(coverage, end->threads);
        size_t at = map_index(
            &places,
            text_bytes(text_format("%s %" PRIu32 " %s", end->cause, frame->line, frame->path)),
            groups.count);
        if (!groups.items || at == groups.count) {
            ARENA_PUSH(groups.items, groups.count)->frame = frame;
            groups.crash_count += death_is_crash(end);
        }
        struct death_group *group = &groups.items[at];
        group->ends = (const struct run_end **)arena_grow((void *)group->ends, group->end_count,
                                                          sizeof(void *));
        group->ends[group->end_count++] = end;
        group->runs += end->count;
    }
    map_free(&places);
    array_sort(groups.items, groups.count, sizeof *groups.items, compare_groups);
    return groups;
}

const char *death_summary(const struct death_group *group)
{
    return text_format("%s %s %s", counted(group->runs, "run"),
                       death_is_crash(group->ends[0]) ? "ended by" : "called",
                       group->ends[0]->cause);
}

static void print_groups(FILE *out, const struct coverage *coverage,
                         const struct death_group *groups, size_t count, size_t most,
                         const char *kind)
{
    for (size_t i = 0; i < count && i < most; i++) {
        const struct frame *frame = groups[i].frame;
        fprintf(out, "%s\n",
                terminal_cell(text_format("%s in %s at %s:%" PRIu32 ".", death_summary(&groups[i]),
                                          frame->function,
                                          short_path(coverage_path(coverage, frame->path)),
                                          frame->line),
                              0));
    }
    if (count > most)
        fprintf(out, "(and %s of %s, which --json and --html list)\n",
                counted(count - most, "more place"), kind);
}

void deaths_print(FILE *out, const struct coverage *coverage)
{
    struct death_groups groups = deaths_group(coverage);
    if (!groups.count)
        return;
    fputc('\n', out);
    print_groups(out, coverage, groups.items, groups.crash_count, LISTED_CRASHES, "death");
    print_groups(out, coverage, groups.items + groups.crash_count,
                 groups.count - groups.crash_count, LISTED_EXITS, "such calls");
}

const char **deaths_by_line(const struct coverage *coverage, const struct source *source,
                            size_t last)
{
    const char **causes = (const char **)arena_allocate(last + 1, sizeof *causes);
    for (const struct run_end *end = coverage->ends; end < coverage->ends + coverage->end_count;
         end++) {
        const struct frame *frame = death_frame(coverage, end->threads);
        if (!death_is_crash(end) || frame->line > last || !text_equal(frame->path, source->path))
            continue;
        const char **known = &causes[frame->line];
        if (!*known)
            *known = end->cause;
        else if (!list_contains(text_split(*known, ' '), end->cause))
            *known = text_format("%s %s", *known, end->cause);
    }
    return causes;
}
