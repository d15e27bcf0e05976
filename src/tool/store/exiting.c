#include "tool/store/exiting.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/process.h"
#include "tool/system/process_table.h"

enum {
    PATIENCE_MILLISECONDS = 10000
};

static unsigned patience = PATIENCE_MILLISECONDS;

/* A thread can exit alone, but is killed only with all the others. */
static bool is_exiting(uint32_t process)
{
    struct ids threads = process_threads((long)process);
    bool present = false;
    bool running = false;
    bool killed = false;
    for (size_t i = 0; i < threads.count; i++) {
        struct task thread = task_read(threads.items[i]);
        present |= task_is_alive(thread);
        running |= task_is_alive(thread) && !(thread.flags & TASK_EXITING);
        killed |= (thread.flags & TASK_SIGNALED) || (thread.pending & PENDING_KILL);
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
