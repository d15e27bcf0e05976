#include "tool/trace/tracing.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/message.h"
#include "format/observer.h"
#include "tool/trace/hazards.h"
#include "tool/trace/tracees.h"

#include <errno.h>
#include <sys/ptrace.h>
#include <sys/time.h>
#include <sys/wait.h>

/* A kill of the whole group reaches its members one after another. So the observer stays until
 * nothing has ended for a moment, but not for as long as a daemon keeps starting processes. */
enum {
    TICK_MICROSECONDS = 20000,
    MOST_TICKS = 100
};

static volatile sig_atomic_t prints_stacks, ticks;

static void on_signal(int number)
{
    if (number == PRINT_STACKS_SIGNAL)
        prints_stacks = true;
    else
        ticks++;
}

void tracing_prepare(void)
{
    sigset_t none;
    sigemptyset(&none);
    sigaction(PRINT_STACKS_SIGNAL, &(struct sigaction){.sa_handler = on_signal}, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_signal}, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static long request(int kind, int thread, long data)
{
    return ptrace(kind, thread, NULL, (void *)data);
}

/* Without PTRACE_O_EXITKILL, so that the program runs on if the observer is killed. */
int tracing_seize(int command)
{
    long options = PTRACE_O_TRACEEXIT | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                   PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC;
    return request(PTRACE_SEIZE, command, options) == 0 ? 0 : errno;
}

static int event_message(int thread)
{
    unsigned long message = 0;
    request(PTRACE_GETEVENTMSG, thread, (long)&message);
    return (int)message;
}

static bool is_exec_notice(int thread, int number)
{
    siginfo_t information;
    return number == EXEC_NOTICE_SIGNAL &&
           request(PTRACE_GETSIGINFO, thread, (long)&information) == 0 &&
           information.si_code == SI_QUEUE && information.si_value.sival_int == EXEC_NOTICE_VALUE;
}

static void go_on_after_exec(struct tracees *tracees, int process)
{
    const char *link = text_format("/proc/%d/exe", process);
    tracees_see_exec(tracees, process, event_message(process));
    struct hazard hazard = hazard_of(link, process);
    if (!hazard.problem) {
        request(PTRACE_CONT, process, 0);
        return;
    }
    if (hazard.is_privileged && !hazard_repeat_exec(process))
        warn("%s runs without its privileges, because it was traced; use --no-trace",
             file_real_path(link));
    else if (hazard.is_new)
        warn("%s is not observed: %s; " UNOBSERVED, file_real_path(link), hazard.problem);
    request(PTRACE_DETACH, process, 0);
    tracees_forget(tracees, process);
}

static void handle_stop(struct tracees *tracees, int thread, int status)
{
    int event = status >> 16;
    int number = WSTOPSIG(status);
    if (event == PTRACE_EVENT_EXEC) {
        go_on_after_exec(tracees, thread);
        return;
    }
    if (event == PTRACE_EVENT_EXIT)
        tracees_see_end(tracees, thread, event_message(thread));
    else if (event == PTRACE_EVENT_STOP)
        tracees_see_start(tracees, thread);
    else if (event == PTRACE_EVENT_CLONE)
        tracees_expect(tracees, event_message(thread));
    else if (!event && is_exec_notice(thread, number)) {
        tracees_see_exec_notice(tracees, thread);
        number = 0;
    } else if (!event) {
        tracees_see_signal(tracees, thread, number);
    }
    /* A thread that was continued from a stop of its group would run, whatever SIGSTOP says. */
    bool is_group_stop = event == PTRACE_EVENT_STOP && number != SIGTRAP;
    request(is_group_stop ? PTRACE_LISTEN : PTRACE_CONT, thread, event ? 0 : number);
}

void tracing_follow(const struct witness *witness, int command)
{
    struct tracees tracees = {.witness = witness};
    tracees_expect(&tracees, command);
    for (int last_end = 0; ticks < MOST_TICKS && ticks < last_end + 2;) {
        int status;
        int thread = waitpid(-1, &status, __WALL);
        if (thread < 0 && errno != EINTR)
            return;
        if (thread < 0)
            continue;
        struct arena_mark mark = arena_mark();
        tracees.prints_stacks = prints_stacks;
        if (WIFSTOPPED(status))
            handle_stop(&tracees, thread, status);
        else
            tracees_forget(&tracees, thread);
        arena_release(mark);
        if (!WIFSTOPPED(status) || status >> 16 == PTRACE_EVENT_EXIT)
            last_end = ticks;
        if (!WIFSTOPPED(status) && thread == command)
            setitimer(ITIMER_REAL,
                      &(struct itimerval){{0, TICK_MICROSECONDS}, {0, TICK_MICROSECONDS}}, NULL);
    }
}
