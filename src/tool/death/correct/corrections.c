#include "tool/death/correct/corrections.h"

#include "base/heap.h"
#include "tool/model/demangle.h"

static struct thread_end locate_thread(const struct coverage *coverage,
                                       const struct listed_thread *listed, const char *built)
{
    struct thread_end thread = {0};
    for (const struct position *frame = listed->frames; frame < listed->frames + listed->count;
         frame++) {
        struct origin origin = {
            .folder = frame->folder, .name = frame->name, .build = &(struct build){.path = built}};
        *HEAP_PUSH(thread.frames, thread.count) =
            (struct frame){heap_text(demangle(frame->function)),
                           heap_text(coverage_locate(coverage, &origin)), frame->line};
    }
    return thread;
}

void corrections_add(struct corrections *corrections, const struct group *group,
                     struct coverage *coverage, const char *built)
{
    record_add_rows(&corrections->index, &corrections->sum, group, 1);
    for (const struct listed_death *death = group->deaths;
         death < group->deaths + group->death_count; death++) {
        if (death->count <= 0)
            continue;
        struct run_end end = {.cause = heap_text(death->cause), .count = (uint64_t)death->count};
        for (size_t i = 0; i < death->thread_count; i++)
            *HEAP_PUSH(end.threads, end.thread_count) =
                locate_thread(coverage, &death->threads[i], built);
        coverage_add_end(coverage, end);
    }
}

void corrections_close(struct corrections *corrections)
{
    record_close(&corrections->index);
}

void corrections_give_up(struct corrections *corrections, int64_t calls)
{
    corrections->unplaced += magnitude(calls);
}

uint64_t corrections_uncorrected_runs(const struct corrections *corrections, uint64_t abrupt_runs)
{
    uint64_t observed = corrections->sum.observed;
    uint64_t corrected = observed > corrections->unplaced ? observed - corrections->unplaced : 0;
    return abrupt_runs > corrected ? abrupt_runs - corrected : 0;
}
