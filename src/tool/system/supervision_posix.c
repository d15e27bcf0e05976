/* The supervisor stands in for the command: signals that reach it go on to the command, and it
 * stops when the command does. */
#include "tool/system/supervision.h"

#include "base/arena.h"
#include "base/process.h"
#include "tool/system/sentinel.h"
#include "tool/system/streams.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

enum {
    PATIENCE_MILLISECONDS = 10000,
    LONGEST_WAIT_SECONDS = 3600
};

#define NO_DEADLINE 1e18

struct signal_state {
    struct sigaction actions[NSIG];
    sigset_t mask;
};

static pid_t command;
static struct sentinel sentinel;
static volatile sig_atomic_t was_continued;

static void send_on(pid_t receiver, const siginfo_t *signal)
{
#ifdef SIGRTMIN
    if (signal->si_code == SI_QUEUE) {
        sigqueue(receiver, signal->si_signo, signal->si_value);
        return;
    }
#endif
    kill(receiver, signal->si_signo);
}

/* This runs only while the supervisor waits, so it may call anything. */
static void on_signal(int number, siginfo_t *signal, void *context)
{
    (void)context;
    if (number == SIGCHLD && signal->si_code != SI_USER && signal->si_code != SI_QUEUE)
        return;
    bool is_for_group = sentinel_also_got(sentinel, number);
    was_continued |= number == SIGCONT;
    if (signal->si_pid == sentinel.process)
        return;
    /* In the supervisor's place, the command would lead the group and could not have left it. */
    if (is_for_group && (getpgid(command) == getpgrp() || getpgrp() != getpid()))
        return;
    if (signal->si_pid != command)
        send_on(command, signal);
    else if (getppid() > 0) /* the command meant its parent */
        send_on(getppid(), signal);
}

static void take_over_signals(struct signal_state *before)
{
    struct sigaction ours = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO};
    sigfillset(&ours.sa_mask);
    sigprocmask(SIG_BLOCK, &ours.sa_mask, &before->mask);
    for (int number = 1; number < NSIG; number++)
        sigaction(number, &ours, &before->actions[number]);
}

static void restore_signals(const struct signal_state *before)
{
    for (int number = 1; number < NSIG; number++)
        sigaction(number, &before->actions[number], NULL);
    sigprocmask(SIG_SETMASK, &before->mask, NULL);
}

static void await_signal(double seconds)
{
    sigset_t none;
    sigemptyset(&none);
    if (seconds > LONGEST_WAIT_SECONDS)
        seconds = LONGEST_WAIT_SECONDS;
    time_t whole = (time_t)seconds;
    pselect(0, NULL, NULL, NULL, &(struct timespec){whole, (long)((seconds - (double)whole) * 1e9)},
            &none);
}

/* Takes a signal's default action: to stop or to die. */
static void succumb_to(int number)
{
    struct sigaction before;
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    bool can_be_caught =
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, &before) == 0;
    kill(getpid(), number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    sigprocmask(SIG_BLOCK, &only, NULL);
    if (can_be_caught)
        sigaction(number, &before, NULL);
}

static void stop_like_command(int number)
{
    was_continued = false;
    await_signal(0);
    if (was_continued) /* the news of the stop is stale */
        return;
    sentinel_expect_stop(sentinel);
    succumb_to(number);
}

/* Orphans come to this process, so it waits for any child. False once the time is up. */
static bool await_command(int *status, double deadline)
{
    for (;;) {
        pid_t changed = waitpid(-1, status, WNOHANG | WUNTRACED);
        double left = deadline - sentinel_clock();
        if (changed == command && !WIFSTOPPED(*status))
            return true;
        if (changed == command)
            stop_like_command(WSTOPSIG(*status));
        else if (left <= 0)
            return false;
        else if (changed <= 0)
            await_signal(left);
    }
}

static struct ids signal_descendants(int number, long spared)
{
    struct ids family = process_descendants(getpid(), spared);
    for (size_t i = 0; i < family.count; i++)
        kill((pid_t)family.items[i], number);
    return family;
}

/* All are stopped first, so that none sees another die and moves on from where it hung. */
static void kill_descendants(const struct supervision *supervision)
{
    long spared = (long)supervision->spared;
    supervision->before_kill(signal_descendants(SIGSTOP, spared));
    signal_descendants(SIGKILL, spared);
    supervision->during_kill();
    for (int waited = 0; waited < PATIENCE_MILLISECONDS; waited += 10) {
        struct arena_mark mark = arena_mark();
        size_t alive = signal_descendants(SIGKILL, spared).count;
        arena_release(mark);
        if (!alive)
            break;
        nanosleep(&(struct timespec){0, 10000000}, NULL);
    }
    waitpid(command, NULL, WNOHANG);
}

/* The command waits for a byte on this pipe, which says that the sentinel is there. Until then, a
 * signal to the group would be taken for one to the supervisor alone, and arrive twice. */
static bool make_gate(int gate[2])
{
    if (pipe(gate) != 0)
        return false;
    gate[0] = stream_make_private(gate[0]);
    gate[1] = stream_make_private(gate[1]);
    return gate[0] >= 0 && gate[1] >= 0;
}

static void open_gate(const int gate[2])
{
    if (write(gate[1], "", 1) != 1)
        kill(command, SIGKILL);
    close(gate[0]);
    close(gate[1]);
}

static _Noreturn void become_command(const struct supervision *supervision,
                                     const struct signal_state *signals, const int gate[2])
{
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
#endif
    close(gate[1]);
    if (read(gate[0], &(char){0}, 1) != 1)
        _exit(EXIT_FAILURE); /* the supervisor is gone */
    restore_signals(signals);
    process_replace(supervision->command);
    _exit(status_of_failed_start(supervision->command.items[0]));
}

/* Returns standard error, parked; or -1 if it is still open. */
static int release_streams(bool keeps_output)
{
    streams_close_inherited();
    stream_release(STDIN_FILENO);
    if (keeps_output)
        return -1;
    stream_release(STDOUT_FILENO);
    int parked = stream_park(STDERR_FILENO);
    if (parked >= 0)
        stream_release(STDERR_FILENO);
    return parked;
}

static void reopen_errors(int parked)
{
    int errors = stream_reopen(parked);
    if (errors < 0)
        return;
    fcntl(errors, F_SETFL, fcntl(errors, F_GETFL) & ~O_NONBLOCK);
    dup2(errors, STDERR_FILENO);
    close(errors);
}

struct command_end supervise(const struct supervision *supervision)
{
    static struct signal_state signals;
    take_over_signals(&signals);
#ifdef __linux__
    prctl(PR_SET_CHILD_SUBREAPER, supervision->seconds > 0, 0, 0, 0);
#endif
    int gate[2];
    command = make_gate(gate) ? fork() : -1;
    if (command < 0)
        return (struct command_end){status_of_failed_start(supervision->command.items[0]), 0};
    if (command == 0)
        become_command(supervision, &signals, gate);

    double deadline =
        supervision->seconds > 0 ? sentinel_clock() + supervision->seconds : NO_DEADLINE;
    sentinel = sentinel_start(command, deadline);
    open_gate(gate);
    int parked = release_streams(supervision->keeps_output);
    int status = 0;
    bool in_time = await_command(&status, deadline);
    sentinel_end(sentinel);
    if (!in_time) {
        reopen_errors(parked);
        kill_descendants(supervision);
    }
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_IGN); /* drops one that is pending */
    signals.actions[SIGCHLD].sa_handler = SIG_DFL;
    restore_signals(&signals);
    if (!in_time)
        return (struct command_end){STATUS_TIMED_OUT, 0};
    if (WIFEXITED(status))
        return (struct command_end){WEXITSTATUS(status), 0};
    return (struct command_end){128 + WTERMSIG(status), WTERMSIG(status)};
}

void supervision_die_of(int signal)
{
    /* A core of this process would take the place of the command's. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
#ifdef __linux__
    prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
#endif
    succumb_to(signal);
}

bool supervision_is_needed(void)
{
    return getpid() == 1;
}
