#include "tool/death/observe/tracing.h"

#include "base/arena.h"
#include "base/heap.h"
#include "base/message.h"
#include "base/process.h"
#include "format/observer.h"
#include "tool/death/observe/system_calls.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <time.h>

enum {
    STOPS_AT_ONCE = 64,
    RELEASE_PATIENCE_MILLISECONDS = 1000,
    CALL_STOP = SIGTRAP | 0x80
};

/* How many of a thread's system calls are looked at, for an exec or for new code. */
enum {
    CALLS_AFTER_NOTICE = 100000,
    CALLS_AFTER_FORK =
        512,              /* where that was made by a library, whose exec would come unannounced */
    CALLS_AFTER_EXEC = 16 /* which may fail, and be tried with the next folder of PATH */
};

struct watch {
    unsigned calls_left;
    struct restart restart;
};

static long request(int kind, int thread, long data)
{
    return ptrace(kind, thread, NULL, (void *)data);
}

static int event_message(int thread)
{
    unsigned long message = 0;
    request(PTRACE_GETEVENTMSG, thread, (long)&message);
    return (int)message;
}

static struct watch *watch_of(struct tracing *tracing, int thread)
{
    void **place = map_place(&tracing->watches, KEY_OF(thread));
    if (!*place)
        *place = heap_copy(&(struct watch){0}, sizeof(struct watch));
    return *place;
}

static void forget(struct tracing *tracing, int thread)
{
    free(watch_of(tracing, thread));
    *map_place(&tracing->watches, KEY_OF(thread)) = NULL;
    tracees_forget(&tracing->tracees, thread);
}

void tracing_prepare(struct tracing *tracing)
{
    process_set_variable("DEBUGINFOD_URLS", ""); /* a dying process must not wait for a server */
    tracing->costs_privileges = hazard_to_privileges_exists();
}

/* Without PTRACE_O_EXITKILL, so that the program runs on if the observer is killed. A thread that
 * one which is not yet traced has started shows in the next round. */
int tracing_seize(struct tracing *tracing, int process)
{
    long options = PTRACE_O_TRACEEXIT | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                   PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD;
    int error = ESRCH;
    for (bool has_found_more = true; has_found_more;) {
        struct ids threads = process_threads(process);
        has_found_more = false;
        for (size_t i = 0; i < threads.count; i++) {
            int thread = (int)threads.items[i];
            if (tracees_know(&tracing->tracees, thread))
                continue;
            if (request(PTRACE_SEIZE, thread, options) != 0) {
                error = errno;
                continue;
            }
            tracees_adopt(&tracing->tracees, thread);
            has_found_more = true;
        }
    }
    return tracees_running(&tracing->tracees, process) ? 0 : error;
}

/* Has each thread stop, to be let go. `held` is stopped already, and stays so until the rest have
 * gone. */
static void release(struct tracing *tracing, int process, int held)
{
    struct tracees *tracees = &tracing->tracees;
    if (!tracees_running(tracees, process))
        return;
    tracees_give_up(tracees, process);
    struct ids threads = process_threads(process);
    for (size_t i = 0; i < threads.count; i++)
        if (threads.items[i] != held)
            request(PTRACE_INTERRUPT, (int)threads.items[i], 0);
    for (int64_t started_at = tracees_clock();
         tracees_running(tracees, process) > (held ? 1U : 0U) &&
         tracees_clock() - started_at < RELEASE_PATIENCE_MILLISECONDS;)
        if (!tracing_handle_stops(tracing))
            nanosleep(&(struct timespec){0, 100000}, NULL);
}

static void tell(const struct tracing *tracing, const char *warning)
{
    warn("%s", warning);
    if (tracing->after_warning)
        tracing->after_warning();
}

static void report(const struct tracing *tracing, struct hazard hazard)
{
    if (hazard.is_new)
        tell(tracing, text_format("a process is not observed, as %s; " UNOBSERVED, hazard.problem));
}

void tracing_avoid(struct tracing *tracing, int process, struct hazard hazard)
{
    report(tracing, hazard);
    release(tracing, process, 0);
}

static void release_from(struct tracing *tracing, int thread)
{
    release(tracing, tracees_process(&tracing->tracees, thread), thread);
}

/* Returns the signal that the thread is to take, which is none for a notice. */
static int handle_signal(struct tracing *tracing, int thread, int number)
{
    siginfo_t signal;
    bool is_queued = number == NOTICE_SIGNAL &&
                     request(PTRACE_GETSIGINFO, thread, (long)&signal) == 0 &&
                     signal.si_code == SI_QUEUE;
    switch (is_queued ? signal.si_value.sival_int : 0) {
    case NOTICE_EXEC:
        tracees_see_exec_notice(&tracing->tracees, thread);
        if (tracing->costs_privileges)
            watch_of(tracing, thread)->calls_left = CALLS_AFTER_NOTICE;
        return 0;
    case NOTICE_DLOPEN:
        watch_of(tracing, thread)->calls_left = CALLS_AFTER_NOTICE;
        return 0;
    case NOTICE_LOADED:
        watch_of(tracing, thread)->calls_left = 0;
        return 0;
    case NOTICE_TRACER:
        release_from(tracing, thread);
        return 0;
    default:
        tracees_see_signal(&tracing->tracees, thread, number);
        return number;
    }
}

static void handle_call(struct tracing *tracing, int thread)
{
    struct watch *watch = watch_of(tracing, thread);
    struct system_call call = system_call_read(thread, &watch->restart);
    if (call.is_entry && watch->calls_left)
        watch->calls_left = call.executed ? CALLS_AFTER_EXEC : watch->calls_left - 1;
    struct hazard hazard = call.loaded ? hazard_in_file(call.loaded, thread) : (struct hazard){0};
    report(tracing, hazard);
    if (hazard.problem ||
        (call.executed && tracing->costs_privileges && hazard_to_privileges(call.executed)))
        release_from(tracing, thread);
}

/* The new program asks for itself, if it has a runtime. */
static void handle_exec(struct tracing *tracing, int process)
{
    const char *program = text_format("/proc/%d/exe", process);
    int former_id = event_message(process);
    tracees_see_exec(&tracing->tracees, process);
    if (former_id != process)
        forget(tracing, former_id);
    if (tracing->costs_privileges && hazard_to_privileges(program) &&
        !system_call_repeat_exec(process))
        tell(tracing, text_format("process %d runs without its program's privileges, as it was "
                                  "traced; use --no-trace",
                                  process));
    request(PTRACE_DETACH, process, 0);
    forget(tracing, process);
}

static void handle_birth(struct tracing *tracing, int parent, int event)
{
    int child = event_message(parent);
    if (event == PTRACE_EVENT_CLONE || tracees_are_given_up(&tracing->tracees, parent))
        tracees_expect(&tracing->tracees, child);
    if (event != PTRACE_EVENT_CLONE && tracees_are_given_up(&tracing->tracees, parent))
        release(tracing, child, 0);
}

static void resume(struct tracing *tracing, int thread, int signal, bool is_group_stop)
{
    const struct watch *watch = watch_of(tracing, thread);
    if (tracees_are_given_up(&tracing->tracees, thread)) {
        if (request(PTRACE_DETACH, thread, signal) == 0)
            forget(tracing, thread);
    } else if (is_group_stop) { /* if continued, it would run whatever SIGSTOP says */
        request(PTRACE_LISTEN, thread, 0);
    } else {
        request(watch->calls_left || watch->restart.is_followed ? PTRACE_SYSCALL : PTRACE_CONT,
                thread, signal);
    }
}

static void handle_stop(struct tracing *tracing, int thread, int status)
{
    int event = status >> 16;
    int number = WSTOPSIG(status);
    int signal = 0;
    bool is_group_stop = event == PTRACE_EVENT_STOP && number != SIGTRAP;
    if (event == PTRACE_EVENT_EXEC) {
        handle_exec(tracing, thread);
        return;
    }
    if (event == PTRACE_EVENT_EXIT) {
        tracees_see_end(&tracing->tracees, thread, event_message(thread));
        tracing->has_seen_end = true;
    } else if (event == PTRACE_EVENT_STOP) {
        if (tracees_see_start(&tracing->tracees, thread) == START_IN_LIBRARY &&
            tracing->costs_privileges)
            watch_of(tracing, thread)->calls_left = CALLS_AFTER_FORK;
    } else if (event) {
        handle_birth(tracing, thread, event);
    } else if (number == CALL_STOP) {
        handle_call(tracing, thread);
    } else {
        signal = handle_signal(tracing, thread, number);
    }
    if (signal || event == PTRACE_EVENT_STOP || tracees_are_given_up(&tracing->tracees, thread))
        system_call_restart(thread, &watch_of(tracing, thread)->restart);
    resume(tracing, thread, signal, is_group_stop);
}

bool tracing_handle_stops(struct tracing *tracing)
{
    for (int handled = 0; handled < STOPS_AT_ONCE; handled++) {
        int status;
        int thread = waitpid(-1, &status, __WALL | WNOHANG);
        if (thread <= 0)
            return false;
        struct arena_mark mark = arena_mark();
        if (WIFSTOPPED(status))
            handle_stop(tracing, thread, status);
        else
            forget(tracing, thread);
        arena_release(mark);
    }
    return true;
}
