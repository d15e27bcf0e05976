#include "tool/data/exiting.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/process.h"

#include <stdlib.h>
#include <string.h>

enum {
    PATIENCE_MILLISECONDS = 10000
};

/* A thread's stat file, as in proc(5). The fields are counted from the end of its name. */
enum {
    STAT_BYTES = 4096,
    STAT_STATE = 1,
    STAT_FLAGS = 7,
    STAT_PENDING = 29,
    FLAG_EXITING = 0x4,
    FLAG_SIGNALED = 0x400,
    PENDING_KILL = 0x100 /* what any fatal signal, or another thread's exit, turns into */
};

static unsigned patience = PATIENCE_MILLISECONDS;

struct thread {
    bool present, exiting, killed;
};

static struct thread look_at_thread(const char *threads, const char *id)
{
    struct bytes text;
    if (!file_read(text_format("%s/%s/stat", threads, id), STAT_BYTES, &text))
        return (struct thread){0};
    const char *name_end = strrchr((const char *)text.data, ')');
    struct list fields = text_split(name_end ? name_end : "", ' ');
    if (fields.count <= STAT_PENDING)
        return (struct thread){0};
    unsigned long flags = strtoul(fields.items[STAT_FLAGS], NULL, 10);
    unsigned long pending = strtoul(fields.items[STAT_PENDING], NULL, 10);
    return (struct thread){.present = !text_matches_any(fields.items[STAT_STATE], "Z X"),
                           .exiting = flags & FLAG_EXITING,
                           .killed = (flags & FLAG_SIGNALED) || (pending & PENDING_KILL)};
}

/* A thread can exit alone, but is killed only with all the others. */
static bool is_exiting(uint32_t process)
{
    const char *threads = text_format("%s/%lu/task", host.process_table, (unsigned long)process);
    struct list ids = {0};
    folder_list(threads, &ids);
    bool present = false;
    bool running = false;
    bool killed = false;
    for (size_t i = 0; i < ids.count; i++) {
        struct thread thread = look_at_thread(threads, ids.items[i]);
        present |= thread.present;
        running |= thread.present && !thread.exiting;
        killed |= thread.killed;
    }
    return present && (killed || !running);
}

/* A thread shows no sign at the instant that it takes the signal, so it gets a second look. */
void exiting_await_writer(const struct pcc_file *file, unsigned lock, uint32_t process)
{
    for (int doubts = 0; doubts < 2 && patience && pcc_is_locked(file, lock, 1);) {
        struct arena_mark mark = arena_mark();
        bool exiting = is_exiting(process);
        arena_release(mark);
        doubts = exiting ? 0 : doubts + 1;
        if (exiting) {
            pcc_sleep(1);
            patience--;
        }
    }
}

/* Whatever is wrong with a file is for the verb to report. */
void exiting_await_files(struct list paths,
                         void (*await)(const struct pcc_file *file, struct bytes content))
{
    for (size_t i = 0; i < paths.count && host.process_table; i++) {
        struct pcc_file file;
        struct bytes content;
        if (pcc_open(&file, paths.items[i], PCC_READ) != 0)
            continue;
        if (pcc_is_locked(&file, 0, PCC_LOCK_COUNT) && file_map(paths.items[i], &content)) {
            await(&file, content);
            file_unmap(content);
        }
        pcc_close(&file);
    }
}
