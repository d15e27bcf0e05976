/* The observer is not the command's parent. So the command's status, signals and terminal need no
 * passing on, and whoever kills the command's group does not kill the observer. */
#include "tool/trace/observer.h"

#include "base/file.h"
#include "base/message.h"
#include "base/process.h"
#include "format/observer.h"
#include "tool/trace/hazards.h"
#include "tool/trace/tracing.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static bool receive(int channel, int *number)
{
    ssize_t size;
    while ((size = recv(channel, number, sizeof *number, MSG_WAITALL)) < 0 && errno == EINTR)
        continue;
    return size == sizeof *number;
}

static void transmit(int channel, int number)
{
    send(channel, &number, sizeof number, MSG_NOSIGNAL);
}

/* A pipe that the observer held open would keep its reader waiting. */
static void close_inherited(int channel)
{
    struct list names = {0};
    folder_list("/proc/self/fd", &names);
    for (size_t i = 0; i < names.count; i++) {
        int descriptor = (int)strtol(names.items[i], NULL, 10);
        if (descriptor != channel && descriptor != STDERR_FILENO)
            close(descriptor);
    }
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
}

static _Noreturn void observe(const struct witness *witness, int channel)
{
    setsid();
    close_inherited(channel);
    process_set_variable("DEBUGINFOD_URLS", ""); /* a dying process must not wait for a server */
    tracing_prepare();
    transmit(channel, getpid());
    int command;
    if (!receive(channel, &command))
        _exit(0);
    int error = tracing_seize(command);
    transmit(channel, error);
    close(channel);
    if (!error)
        tracing_follow(witness, command);
    _exit(0);
}

/* A closed standard stream has to stay closed for the command. */
static int above_streams(int descriptor)
{
    int higher = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    return higher;
}

struct observer observer_start(const struct witness *witness, const char *program)
{
    struct hazard hazard = hazard_of(program, 0);
    int ends[2];
    if (!hazard.problem && socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        hazard = (struct hazard){.problem = strerror(errno), .is_new = true};
    if (hazard.problem && hazard.is_new)
        warn("%s is not observed: %s; " UNOBSERVED, program, hazard.problem);
    if (hazard.problem)
        return (struct observer){0};
    int own_end = above_streams(ends[0]);
    int other_end = above_streams(ends[1]);
    pid_t between = fork();
    if (between == 0 && fork() == 0)
        observe(witness, other_end);
    if (between == 0)
        _exit(0);
    close(other_end);
    while (between > 0 && waitpid(between, NULL, 0) < 0 && errno == EINTR)
        continue;
    int process;
    if (receive(own_end, &process))
        return (struct observer){process, own_end};
    warn("the observer cannot start; " UNOBSERVED);
    close(own_end);
    return (struct observer){0};
}

void observer_attach(struct observer observer)
{
    int error = ESRCH;
    if (!observer.process)
        return;
    prctl(PR_SET_PTRACER, observer.process, 0, 0, 0); /* for Yama */
    transmit(observer.channel, getpid());
    receive(observer.channel, &error);
    close(observer.channel);
    if (!error)
        process_set_variable(OBSERVED_VARIABLE, "1");
    else if (!process_variable(OBSERVED_VARIABLE)) /* or else an outer `run` sees to it */
        warn("deaths are not observed, as ptrace is refused: %s; " UNOBSERVED, strerror(error));
}

void observer_print_stacks(struct observer observer)
{
    if (observer.process)
        kill((pid_t)observer.process, PRINT_STACKS_SIGNAL);
}
