#include "tool/trace/tracees.h"

#include "base/file.h"
#include "base/heap.h"
#include "tool/trace/ending.h"

#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    STATUS_BYTES = 1 << 16,
    MAP_LIFE_MILLISECONDS = 20 /* a thousand threads that end together share one reading */
};

struct process {
    int id;
    size_t running, known; /* threads that have not ended, and that have not been forgotten */
    bool is_stored;
    struct memory_map map;
    int64_t map_read_at;
    struct unwinder unwinder;
    struct ending ending;
    struct bytes exec;     /* what to store if the announced exec succeeds; on the heap */
    struct ending cut_off; /* the threads that have ended since the announcement */
};

struct thread {
    struct process *process;
    bool has_started, has_ended;
    int signal; /* the last one that it took */
};

/* 0 if the thread has gone. */
static int process_of(int id)
{
    struct bytes status;
    if (syscall(SYS_tgkill, id, id, 0) == 0)
        return id;
    const char *field = file_read(text_format("/proc/%d/status", id), STATUS_BYTES, &status)
                            ? text_field((const char *)status.data, "\nTgid:", "\n")
                            : NULL;
    return field ? (int)strtol(field, NULL, 10) : 0;
}

/* A new thread may report before the one that made it does. */
static struct thread *thread_for(struct tracees *tracees, int id)
{
    struct thread *thread = map_get(&tracees->threads, KEY_OF(id));
    int process_id = thread ? 0 : process_of(id);
    if (!process_id)
        return thread;
    const struct thread *leader = process_id == id ? NULL : thread_for(tracees, process_id);
    struct process *process =
        leader ? leader->process
               : (void *)heap_copy(&(struct process){.id = process_id}, sizeof *process);
    process->running++;
    process->known++;
    thread = (void *)heap_copy(&(struct thread){.process = process}, sizeof *thread);
    *map_place(&tracees->threads, KEY_OF(id)) = thread;
    return thread;
}

static void refresh_map(const struct tracees *tracees, struct process *process, int id, bool always)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    int64_t now = (int64_t)time.tv_sec * 1000 + time.tv_nsec / 1000000;
    if (!always && process->map.part_count && now - process->map_read_at < MAP_LIFE_MILLISECONDS)
        return;
    memory_map_read(&process->map, id, tracees->witness);
    process->map_read_at = now;
}

static void clear(struct process *process)
{
    memory_map_free(&process->map);
    unwinder_free(&process->unwinder);
    ending_free(&process->ending);
    ending_free(&process->cut_off);
    free((void *)process->exec.data);
    process->exec = (struct bytes){0};
}

static struct bytes describe(const struct tracees *tracees, const struct process *process,
                             const struct ending *ending, const char *cause)
{
    struct death death = ending_death(ending, &process->map, process->id, cause);
    bool is_plain_exit = !death.unfinished_count && text_equal(cause, "exit");
    return death.part_count && !is_plain_exit ? tracees->witness->describe(&death) : text_bytes("");
}

static void store(const struct tracees *tracees, struct bytes description)
{
    if (description.size)
        tracees->witness->store(description);
}

void tracees_expect(struct tracees *tracees, int id)
{
    bool is_first = !tracees->threads.count;
    struct thread *thread = thread_for(tracees, id);
    if (thread && is_first)
        thread->has_started = true;
}

void tracees_see_start(struct tracees *tracees, int id)
{
    struct thread *thread = thread_for(tracees, id);
    if (!thread || thread->has_started)
        return;
    thread->has_started = true;
    struct process *process = thread->process;
    if (process->id != id)
        return;
    refresh_map(tracees, process, id, true);
    if (process->map.part_count) {
        struct backtrace trace = unwind(&process->unwinder, &process->map, id, false);
        ending_add_birth(&process->ending, &trace);
    }
}

void tracees_see_signal(struct tracees *tracees, int id, int number)
{
    struct thread *thread = thread_for(tracees, id);
    if (thread)
        thread->signal = number;
}

void tracees_see_exec_notice(struct tracees *tracees, int id)
{
    struct thread *thread = thread_for(tracees, id);
    if (!thread)
        return;
    struct process *process = thread->process;
    refresh_map(tracees, process, id, true);
    struct backtrace trace = unwind(&process->unwinder, &process->map, id, false);
    struct ending ending = ending_copy(&process->ending);
    ending_add_thread(&ending, &trace, true);
    struct bytes description = describe(tracees, process, &ending, "exec");
    ending_free(&ending);
    free((void *)process->exec.data);
    process->exec =
        (struct bytes){(void *)heap_copy(description.data, description.size), description.size};
    ending_free(&process->cut_off);
}

/* Where no notice came, the birth is dropped too: by itself it would make the counts worse. The
 * thread that calls exec takes over the id of the process. */
void tracees_see_exec(struct tracees *tracees, int id, int former_id)
{
    struct thread *thread = thread_for(tracees, id);
    if (!thread)
        return;
    struct process *process = thread->process;
    store(tracees, process->exec);
    if (process->exec.data) {
        process->cut_off.has_gaps = true; /* the run has been accounted for */
        store(tracees, process->cut_off.unfinished_count
                           ? describe(tracees, process, &process->cut_off, "exec")
                           : text_bytes(""));
    }
    if (former_id != id)
        tracees_forget(tracees, former_id);
    clear(process);
    *thread = (struct thread){.process = process, .has_started = true};
    process->running = 1;
    process->is_stored = false;
}

void tracees_see_end(struct tracees *tracees, int id, int status)
{
    struct thread *thread = thread_for(tracees, id);
    if (!thread || thread->has_ended)
        return;
    struct process *process = thread->process;
    thread->has_ended = true;
    bool is_last = --process->running == 0;
    refresh_map(tracees, process, id, is_last);
    if (process->map.part_count || tracees->prints_stacks) {
        struct backtrace trace =
            unwind(&process->unwinder, &process->map, id, tracees->prints_stacks);
        bool is_cause =
            WIFSIGNALED(status) &&
            (WTERMSIG(status) == SIGKILL ? id == process->id : WTERMSIG(status) == thread->signal);
        ending_add_thread(&process->ending, &trace, is_cause);
        if (process->exec.data)
            ending_add_thread(&process->cut_off, &trace, false);
        if (tracees->prints_stacks)
            backtrace_print(&trace, process->id, id);
    }
    if (is_last && !process->is_stored)
        store(tracees,
              describe(tracees, process, &process->ending, ending_cause(&process->ending, status)));
    process->is_stored |= is_last;
}

void tracees_forget(struct tracees *tracees, int id)
{
    struct thread *thread = map_get(&tracees->threads, KEY_OF(id));
    if (!thread)
        return;
    struct process *process = thread->process;
    process->ending.has_gaps |= !thread->has_ended;
    process->running -= !thread->has_ended;
    *map_place(&tracees->threads, KEY_OF(id)) = NULL;
    free(thread);
    if (--process->known == 0) {
        clear(process);
        free(process);
    }
}
