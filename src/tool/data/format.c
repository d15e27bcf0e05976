#include "tool/data/format.h"

#include "base/heap.h"
#include "tool/model/demangle.h"

static struct thread_end read_thread(struct coverage *coverage, const cJSON *frames,
                                     const char *built)
{
    struct thread_end thread = {0};
    for (const cJSON *frame = frames->child; frame; frame = frame->next) {
        struct origin origin = {
            .folder = json_text(frame, "folder"), .name = json_text(frame, "name"), .built = built};
        *HEAP_PUSH(thread.frames, thread.count) = (struct frame){
            heap_text(demangle(json_text(frame, "function"))),
            heap_text(coverage_locate(coverage, &origin)), (uint32_t)json_count_of(frame, "line")};
    }
    return thread;
}

void report_add_deaths(struct report_data *report, const struct group *group, const char *built)
{
    struct coverage *coverage = &report->coverage;
    for (const struct row *row = group->deaths; row < group->deaths + group->death_count; row++) {
        const cJSON *listed = row->count > 0 ? json_parse(row->text) : NULL;
        struct run_end end = {.count = (uint64_t)row->count};
        for (const cJSON *frames = json_first(listed, "threads"); frames; frames = frames->next)
            if (frames->child)
                *HEAP_PUSH(end.threads, end.thread_count) = read_thread(coverage, frames, built);
        end.cause = end.thread_count ? heap_text(json_text(listed, "cause")) : NULL;
        if (end.cause)
            coverage_add_end(coverage, end);
    }
}
