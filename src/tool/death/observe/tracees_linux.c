#include "tool/death/observe/tracees.h"

#include "base/file.h"
#include "base/heap.h"
#include "tool/death/observe/ending.h"
#include "tool/death/record/record_files.h"
#include "tool/death/record/recording.h"

#include <stdlib.h>
#include <string.h>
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
    bool is_stored;        /* or else is not to be */
    bool is_given_up;
    bool is_born; /* the stack at its fork is known, or it was not seen to be forked */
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
    void **place = map_place(&tracees->processes, KEY_OF(process_id));
    if (!*place)
        *place = heap_copy(&(struct process){.id = process_id}, sizeof(struct process));
    struct process *process = *place;
    tracees->known++;
    process->running++;
    process->known++;
    thread = (void *)heap_copy(&(struct thread){.process = process}, sizeof *thread);
    *map_place(&tracees->threads, KEY_OF(id)) = thread;
    return thread;
}

int64_t tracees_clock(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static void refresh_map(struct process *process, int id, bool always)
{
    int64_t now = tracees_clock();
    if (!always && process->map.part_count && now - process->map_read_at < MAP_LIFE_MILLISECONDS)
        return;
    memory_map_read(&process->map, id, true);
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

static struct bytes describe(const struct process *process, const struct ending *ending,
                             const char *cause)
{
    struct death death = ending_death(ending, &process->map, process->id, cause);
    bool is_plain_exit = !death.unfinished_count && text_equal(cause, "exit");
    return death.part_count && !is_plain_exit ? recording_describe(&death) : text_bytes("");
}

void tracees_store(const struct tracees *tracees, struct bytes lines)
{
    static bool has_failed;
    const char *problem = records_append(tracees->record, lines);
    if (problem && !has_failed) {
        warn("cannot write %s: %s; " UNOBSERVED, tracees->record, problem);
        has_failed = true;
    }
}

static void store(const struct tracees *tracees, struct bytes description)
{
    if (description.size)
        tracees_store(tracees, description);
}

void tracees_expect(struct tracees *tracees, int id)
{
    thread_for(tracees, id);
}

/* Without the stack at its fork, the correction of a child would make the counts worse. A runtime
 * asks before any counted call, but a supervisor comes later. */
void tracees_adopt(struct tracees *tracees, int id)
{
    struct thread *thread = thread_for(tracees, id);
    if (!thread)
        return;
    thread->has_started = thread->process->is_born = true;
    if (tracees->prints_stacks && task_read(thread->process->id).flags & TASK_FORKED)
        thread->process->is_stored = true;
}

bool tracees_know(const struct tracees *tracees, int id)
{
    return map_get(&tracees->threads, KEY_OF(id)) != NULL;
}

int tracees_process(struct tracees *tracees, int id)
{
    const struct thread *thread = thread_for(tracees, id);
    return thread ? thread->process->id : 0;
}

size_t tracees_running(const struct tracees *tracees, int process)
{
    const struct process *found = map_get(&tracees->processes, KEY_OF(process));
    return found ? found->running : 0;
}

void tracees_give_up(struct tracees *tracees, int process)
{
    struct process *found = map_get(&tracees->processes, KEY_OF(process));
    if (found)
        found->is_given_up = found->is_stored = true;
}

bool tracees_are_given_up(const struct tracees *tracees, int id)
{
    const struct thread *thread = map_get(&tracees->threads, KEY_OF(id));
    return thread && thread->process->is_given_up;
}

/* Whether only the C library lies between the innermost frame and the first one with counters. */
static bool is_called_from_counted_code(const struct backtrace *trace)
{
    for (size_t i = 0; trace->counting.count && trace->stack.count > 1; i++) {
        if (trace->stack.sites[i] == trace->counting.sites[0])
            return true;
        if (!text_equal(trace->stack.sites[i]->module, trace->stack.sites[0]->module))
            break;
    }
    return false;
}

enum start tracees_see_start(struct tracees *tracees, int id)
{
    struct thread *thread = thread_for(tracees, id);
    if (!thread || thread->has_started)
        return START_ORDINARY;
    thread->has_started = true;
    struct process *process = thread->process;
    if (process->id != id)
        return START_ORDINARY;
    refresh_map(process, id, true);
    if (!process->map.part_count)
        return START_IN_LIBRARY;
    struct backtrace trace = unwind(&process->unwinder, &process->map, id, false);
    ending_add_birth(&process->ending, &trace);
    process->is_born = trace.is_whole && trace.stack.count;
    return is_called_from_counted_code(&trace) ? START_ORDINARY : START_IN_LIBRARY;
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
    refresh_map(process, id, true);
    struct backtrace trace = unwind(&process->unwinder, &process->map, id, false);
    struct ending ending = ending_copy(&process->ending);
    ending_add_thread(&ending, &trace, true);
    struct bytes description = describe(process, &ending, "exec");
    ending_free(&ending);
    free((void *)process->exec.data);
    process->exec =
        (struct bytes){(void *)heap_copy(description.data, description.size), description.size};
    ending_free(&process->cut_off);
}

/* Where no notice came, the birth is dropped too: by itself it would make the counts worse. */
void tracees_see_exec(struct tracees *tracees, int id)
{
    struct process *process = map_get(&tracees->processes, KEY_OF(id));
    if (!process || !process->exec.data || process->is_given_up)
        return;
    store(tracees, process->exec);
    process->cut_off.has_gaps = true; /* the run has been accounted for */
    if (process->cut_off.unfinished_count)
        store(tracees, describe(process, &process->cut_off, "exec"));
}

/* As is a child that was killed before it could be looked at. */
static bool is_in_fork(const struct backtrace *trace)
{
    const char *innermost = trace->stack.count ? trace->stack.sites[0]->symbol : NULL;
    return innermost && text_matches_any(innermost, "*fork* *Fork* *clone*");
}

void tracees_see_end(struct tracees *tracees, int id, int status)
{
    struct thread *thread = thread_for(tracees, id);
    if (!thread || thread->has_ended)
        return;
    struct process *process = thread->process;
    thread->has_ended = true;
    bool is_last = --process->running == 0;
    refresh_map(process, id, is_last);
    if (process->map.part_count || tracees->prints_stacks) {
        struct backtrace trace =
            unwind(&process->unwinder, &process->map, id, tracees->prints_stacks);
        bool is_cause =
            WIFSIGNALED(status) &&
            (WTERMSIG(status) == SIGKILL ? id == process->id : WTERMSIG(status) == thread->signal);
        if (!process->is_born && id == process->id && is_in_fork(&trace))
            ending_add_birth(&process->ending, &trace);
        ending_add_thread(&process->ending, &trace, is_cause);
        if (process->exec.data)
            ending_add_thread(&process->cut_off, &trace, false);
        if (tracees->prints_stacks)
            backtrace_print(&trace, process->id, id);
    }
    if (is_last && !process->is_stored)
        store(tracees, describe(process, &process->ending, ending_cause(&process->ending, status)));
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
    tracees->known--;
    if (--process->known == 0) {
        *map_place(&tracees->processes, KEY_OF(process->id)) = NULL;
        clear(process);
        free(process);
    }
}
