#include "tool/system/sentinel.h"

#include "tool/system/process_table.h"
#include "tool/system/streams.h"

#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

enum {
    LOOK_MILLISECONDS = 50,
    MESSAGE_STOPPING = 0 /* any other is a signal's number */
};

double sentinel_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static bool is_pending(int number)
{
    sigset_t signals;
    return sigpending(&signals) == 0 && sigismember(&signals, number) == 1;
}

/* A signal that stops and one that continues each discard the other, even while this looks. */
static bool take_pending(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
#ifdef SIGRTMIN
    if (sigtimedwait(&only, NULL, &(struct timespec){0, 0}) == number)
#else
    if (is_pending(number) && sigwait(&only, &number) == 0)
#endif
        return true;
    if (number == SIGCONT)
        return is_pending(SIGTSTP) || is_pending(SIGTTIN) || is_pending(SIGTTOU);
    return (number == SIGTSTP || number == SIGTTIN || number == SIGTTOU) && is_pending(SIGCONT);
}

/* No process can catch its own SIGSTOP, or see that another has sent the command on. */
static void keep_in_step(pid_t supervisor, pid_t command, bool *is_commands_stop)
{
    if (task_read(supervisor).state != 'T')
        return;
    char state = task_read(command).state;
    if (!*is_commands_stop)
        kill(command, SIGSTOP);
    else if (state != 'T' && state != 't')
        kill(supervisor, SIGCONT);
    *is_commands_stop = true;
}

static _Noreturn void stand_guard(int channel, pid_t supervisor, pid_t command, double deadline)
{
#ifdef __linux__
    prctl(PR_SET_NAME, "sentinel", 0, 0, 0); /* so that killall does not look like the group */
#endif
    streams_close_inherited();
    for (int stream = 0; stream <= STDERR_FILENO; stream++)
        stream_release(stream);
    for (bool is_commands_stop = false;;) {
        unsigned char message;
        if (poll(&(struct pollfd){channel, POLLIN, 0}, 1, LOOK_MILLISECONDS) <= 0) {
            if (sentinel_clock() >= deadline)
                kill(supervisor, SIGCONT);
            else
                keep_in_step(supervisor, command, &is_commands_stop);
            continue;
        }
        if (read(channel, &message, 1) != 1)
            break;
        if (message == MESSAGE_STOPPING || message == SIGCONT)
            is_commands_stop = message == MESSAGE_STOPPING;
        message = message != MESSAGE_STOPPING && take_pending(message);
        send(channel, &message, 1, MSG_NOSIGNAL);
    }
    kill(command, SIGKILL); /* as the supervisor has been */
    _exit(0);
}

struct sentinel sentinel_start(pid_t command, double deadline)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return (struct sentinel){-1, -1};
    int own_end = stream_make_private(ends[0]);
    int other_end = stream_make_private(ends[1]);
    pid_t supervisor = getpid();
    pid_t process = fork();
    close(process == 0 ? own_end : other_end);
    if (process == 0)
        stand_guard(other_end, supervisor, command, deadline);
    return (struct sentinel){process, own_end};
}

static bool ask(struct sentinel sentinel, unsigned char message)
{
    /* SIGSTOP has then gone to the whole group, and SIGCONT to the supervisor alone. */
    bool was_stopped = sentinel.process > 0 && task_read(sentinel.process).state == 'T';
    if (was_stopped)
        kill(sentinel.process, SIGCONT);
    return send(sentinel.channel, &message, 1, MSG_NOSIGNAL) == 1 &&
           read(sentinel.channel, &message, 1) == 1 && message && !was_stopped;
}

bool sentinel_also_got(struct sentinel sentinel, int number)
{
    return ask(sentinel, (unsigned char)number);
}

void sentinel_expect_stop(struct sentinel sentinel)
{
    ask(sentinel, MESSAGE_STOPPING);
}

void sentinel_end(struct sentinel sentinel)
{
    if (sentinel.process > 0 && waitpid(sentinel.process, NULL, WNOHANG) == 0) {
        kill(sentinel.process, SIGKILL);
        waitpid(sentinel.process, NULL, 0);
    }
    close(sentinel.channel);
}
