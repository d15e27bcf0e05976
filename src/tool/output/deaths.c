#include "tool/output/deaths.h"

#include "base/arena.h"
#include "tool/system/terminal.h"

#include <inttypes.h>

enum {
    LISTED_DEATHS = 10
};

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

void deaths_print(FILE *out, const struct coverage *coverage)
{
    if (coverage->end_count)
        fputc('\n', out);
    for (size_t i = 0; i < coverage->end_count && i < LISTED_DEATHS; i++) {
        const struct run_end *end = &coverage->ends[i];
        const struct frame *frame = death_frame(coverage, end->threads);
        const char *others =
            end->thread_count > 1
                ? text_format(", and %s", counted(end->thread_count - 1, "other thread"))
                : "";
        fprintf(out, "%s\n",
                terminal_cell(text_format("%s ended by %s in %s at %s:%" PRIu32 "%s.",
                                          counted(end->count, "run"), end->cause, frame->function,
                                          short_path(coverage_path(coverage, frame->path)),
                                          frame->line, others),
                              0));
    }
    if (coverage->end_count > LISTED_DEATHS)
        fprintf(out, "(and %s of death, which --json lists)\n",
                counted(coverage->end_count - LISTED_DEATHS, "more place"));
}

const char **deaths_by_line(const struct coverage *coverage, const struct source *source,
                            size_t last)
{
    const char **causes = (const char **)arena_allocate(last + 1, sizeof *causes);
    for (const struct run_end *end = coverage->ends; end < coverage->ends + coverage->end_count;
         end++) {
        for (size_t i = 0; i < end->thread_count; i++) {
            const struct frame *frame = death_frame(coverage, &end->threads[i]);
            if (frame->line > last || !text_equal(frame->path, source->path))
                continue;
            const char **known = &causes[frame->line];
            if (!*known)
                *known = end->cause;
            else if (!list_contains(text_split(*known, ' '), end->cause))
                *known = text_format("%s %s", *known, end->cause);
        }
    }
    return causes;
}
