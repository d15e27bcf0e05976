/* The observer is not the command's parent. So the command's status, signals and terminal need no
 * passing on, and whoever kills the command's group does not kill the observer. */
#include "tool/death/observe/observer.h"

#include "base/arena.h"
#include "base/message.h"
#include "base/process.h"
#include "tool/death/observe/admission.h"
#include "tool/death/observe/hazards.h"
#include "tool/death/observe/tracing.h"
#include "tool/system/streams.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PRINT_STACKS_SIGNAL SIGUSR1

/* A kill of the whole group reaches its members one after another. So the observer stays until
 * nothing has ended for a moment, but not for as long as a daemon keeps starting processes. */
enum {
    LOOK_MILLISECONDS = 40,
    LONGEST_STAY_MILLISECONDS = 2000,
    KILL_PATIENCE_MILLISECONDS = 10000
};

static struct tracing tracing;
static pid_t observer, command; /* the latter is the supervisor, where there is one */
static int messages = -1;       /* a file in memory that is the observer's standard error */
static int parked_errors = -1;  /* the command's */

static void on_signal(int number)
{
    if (number == PRINT_STACKS_SIGNAL)
        tracing.tracees.prints_stacks = true;
}

/* Leaves in `waiting` the mask under which news of a thread ends a wait. */
static void prepare_signals(sigset_t *waiting)
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(PRINT_STACKS_SIGNAL, &action, NULL);
    sigaction(SIGCHLD, &action, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    sigemptyset(waiting);
    sigaddset(waiting, SIGCHLD);
    sigprocmask(SIG_SETMASK, waiting, NULL);
    sigemptyset(waiting);
}

static void move_messages(int destination)
{
    char text[4096];
    ssize_t size;
    for (off_t at = 0; (size = pread(messages, text, sizeof text, at)) > 0; at += size)
        if (write(destination, text, (size_t)size) != size)
            break;
    if (ftruncate(messages, 0) == 0)
        lseek(messages, 0, SEEK_SET);
}

/* After a timeout, that is the supervisor's to do. */
static void pass_on_messages(void)
{
    if (tracing.tracees.prints_stacks || lseek(messages, 0, SEEK_CUR) <= 0)
        return;
    int errors = stream_reopen(parked_errors);
    move_messages(errors);
    if (errors >= 0)
        close(errors);
}

static bool is_safe_to_trace(int process)
{
    struct hazard hazard = hazard_in_process(process, command);
    if (hazard.problem)
        tracing_avoid(&tracing, process, hazard);
    return !hazard.problem;
}

static bool admit(int process)
{
    static bool has_been_refused;
    bool is_admitted = is_safe_to_trace(process);
    int error = is_admitted ? tracing_seize(&tracing, process) : 0;
    if (error && error != ESRCH && !has_been_refused) {
        warn("deaths are not observed, as ptrace is refused: %s; " UNOBSERVED, strerror(error));
        has_been_refused = true;
    }
    pass_on_messages();
    return is_admitted && !error;
}

static void follow_command(struct admission *admission, const sigset_t *waiting)
{
    int64_t looked_at = tracees_clock();
    for (int64_t ended_at = 0; !ended_at || looked_at - ended_at < LONGEST_STAY_MILLISECONDS;) {
        struct arena_mark mark = arena_mark();
        bool is_busy = tracing_handle_stops(&tracing);
        pass_on_messages();
        admission_serve(admission, is_busy ? 0 : LOOK_MILLISECONDS, waiting, admit);
        arena_release(mark);
        if (tracees_clock() - looked_at < LOOK_MILLISECONDS)
            continue;
        looked_at = tracees_clock();
        if (ended_at && !tracing.has_seen_end)
            break;
        tracing.has_seen_end = false;
        if (!ended_at && !task_is_alive(task_read(command)) && process_threads(command).count <= 1)
            ended_at = looked_at;
    }
}

/* Writes its id to `ready` once it listens. */
static _Noreturn void observe(struct admission *admission, int ready)
{
    sigset_t waiting;
    setsid();
    streams_close_inherited();
    parked_errors = stream_park(STDERR_FILENO);
    stream_release(STDIN_FILENO);
    stream_release(STDOUT_FILENO);
    dup2(messages, STDERR_FILENO);
    prepare_signals(&waiting);
    observer = getpid();
    if (admission_listen(admission) && write(ready, &observer, sizeof observer) > 0 &&
        close(ready) == 0) {
        tracing_prepare(&tracing);
        tracing.after_warning = pass_on_messages;
        follow_command(admission, &waiting);
    }
    _exit(0); /* which lets go of whatever is still running */
}

static bool start_apart(struct admission *admission)
{
    int ends[2];
    if (pipe(ends) != 0)
        return false;
    int reading = stream_make_private(ends[0]);
    int writing = stream_make_private(ends[1]);
    pid_t between = fork();
    if (between == 0 && fork() == 0)
        observe(admission, writing);
    if (between == 0)
        _exit(0);
    close(writing);
    if (between > 0)
        waitpid(between, NULL, 0);
    bool is_ready = read(reading, &observer, sizeof observer) == sizeof observer;
    close(reading);
    return is_ready;
}

intptr_t observer_start(const char *record)
{
    static struct admission admission;
    tracing.tracees.record = record;
    command = getpid();
    messages = stream_make_private(memfd_create("messages", 0));
    if (messages < 0 || !admission_choose_address(&admission) || !start_apart(&admission)) {
        warn("the observer cannot start; " UNOBSERVED);
        return 0;
    }
    process_set_variable(OBSERVER_VARIABLE, admission.address);
    /* A report that starts as the command is dying has to find the file. */
    tracees_store(&tracing.tracees, text_bytes(""));
    return observer;
}

/* The supervisor traces whatever the observer does not. Yama lets only an ancestor do that. */
void observer_before_kill(struct ids processes)
{
    kill(observer, PRINT_STACKS_SIGNAL);
    tracing_prepare(&tracing);
    tracing.tracees.prints_stacks = true;
    for (size_t i = 0; i < processes.count; i++)
        tracing_seize(&tracing, (int)processes.items[i]);
}

void observer_during_kill(void)
{
    int64_t started_at = tracees_clock();
    while (tracing.tracees.known && tracees_clock() - started_at < KILL_PATIENCE_MILLISECONDS)
        if (!tracing_handle_stops(&tracing))
            nanosleep(&(struct timespec){0, 1000000}, NULL);
}

void observer_after_kill(void)
{
    if (tracing.tracees.prints_stacks)
        move_messages(STDERR_FILENO);
}
