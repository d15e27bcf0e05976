#include "tool/death/record/recording.h"

#include "base/arena.h"
#include "base/file.h"
#include "tool/death/record/record_text.h"
#include "tool/read/covmap/mapping.h"

enum {
    LISTED_THREADS = 64,
    LISTED_FRAMES = 64
};

static const struct recorder *const recorders[COUNTS_FORMATS] = {&llvm_recorder, &gcov_recorder};

bool recording_is_counted_in(const char *path)
{
    struct bytes file;
    bool is_counted_in = false;
    if (!file_map(path, &file))
        return false;
    for (size_t i = 0; i < COUNTS_FORMATS; i++)
        is_counted_in |= recorders[i]->is_counted_in(file);
    file_unmap(file);
    return is_counted_in;
}

bool recording_has_counts(struct counts_id id)
{
    return recorders[id.format]->has_counts(id);
}

struct unfinished_call recording_call(const struct unfinished *unfinished, size_t level)
{
    const struct code_site *site = unfinished->site;
    return (struct unfinished_call){.count = unfinished->count,
                                    .folder = site->positions[level].folder,
                                    .name = site->positions[level].name,
                                    .line = site->positions[level].line,
                                    .column = site->positions[level].column,
                                    .symbol = "",
                                    .is_running = !level && !site->is_call};
}

/* Its lines are those of other code. */
static bool is_in_documentation_test(const struct code_site *site, size_t level)
{
    const char *function = site->positions[level].function;
    return text_starts(function, "_doctest_main") || name_is_documentation_test(function) ||
           (level + 1 == site->count && site->symbol && name_is_documentation_test(site->symbol));
}

void recording_add_places(struct record *record, struct group *group,
                          const struct unfinished *unfinished, size_t first_level, size_t end_level)
{
    const struct code_site *site = unfinished->site;
    if (!site->count && !first_level)
        record_add_call(record, group,
                        (struct unfinished_call){unfinished->count, "", "",
                                                 .symbol = site->symbol ? site->symbol : ""});
    for (size_t level = first_level; level < end_level && !is_in_documentation_test(site, level);
         level++)
        record_add_call(record, group,
                        site->positions[level].line
                            ? recording_call(unfinished, level)
                            : (struct unfinished_call){unfinished->count, "", "",
                                                       .symbol = site->positions[level].function});
}

/* With the frames that have lines. */
static struct listed_death list_death(const struct death *death)
{
    struct listed_death listed = {.count = 1, .cause = death->cause};
    for (const struct stack *stack = death->threads;
         stack < death->threads + death->thread_count && listed.thread_count < LISTED_THREADS;
         stack++) {
        struct listed_thread thread = {0};
        for (size_t i = 0; i < stack->count && thread.count < LISTED_FRAMES; i++)
            for (size_t level = 0; level < stack->sites[i]->count; level++)
                *ARENA_PUSH(thread.frames, thread.count) = stack->sites[i]->positions[level];
        if (thread.count)
            *ARENA_PUSH(listed.threads, listed.thread_count) = thread;
    }
    return listed;
}

struct bytes recording_describe(const struct death *death)
{
    struct record record = {0};
    struct listed_death listed = list_death(death);
    for (size_t i = 0; i < COUNTS_FORMATS; i++) {
        struct group *first = recorders[i]->add_death(&record, death);
        if (first && listed.thread_count)
            record_add_death(&record, first, listed);
    }
    record_close(&record);
    return record_print(&record);
}
