#include "tool/system/supervision.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/map.h"
#include "base/process.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

enum {
    STAT_BYTES = 4096,
    PATIENCE_MILLISECONDS = 10000
};

static const int handled[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGCHLD};
static volatile sig_atomic_t command, is_late;

/* What the terminal sends has reached the command already. */
static void on_signal(int number, siginfo_t *information, void *context)
{
    (void)context;
    int saved = errno;
    bool is_sent = information->si_code == SI_USER || information->si_code == SI_QUEUE;
    if (number == SIGALRM && !(is_sent && information->si_pid))
        is_late = true;
    else if (number != SIGCHLD && is_sent)
        kill(command, number);
    errno = saved;
}

/* Each line has a process's id, its parent's id, and its state. */
static struct list list_processes(void)
{
    struct list lines = {0};
    struct list ids = {0};
    if (file_status("/proc/self/stat").kind == FILE_MISSING) {
        struct buffer output = {0};
        process_run(text_split("ps -A -o pid= -o ppid= -o state=", ' '), CAPTURE_OUTPUT, &output);
        return text_split(buffer_text(&output), '\n');
    }
    folder_list("/proc", &ids);
    for (size_t i = 0; i < ids.count; i++) {
        struct bytes text;
        const char *end =
            strchr("123456789", *ids.items[i]) &&
                    file_read(text_format("/proc/%s/stat", ids.items[i]), STAT_BYTES, &text)
                ? strrchr((const char *)text.data, ')')
                : NULL;
        struct list fields = text_split(end ? end : "", ' ');
        if (fields.count > 2)
            list_add(&lines,
                     text_format("%s %s %s", ids.items[i], fields.items[2], fields.items[1]));
    }
    return lines;
}

/* Returns how many had not ended yet. */
static size_t signal_descendants(int number, long spared)
{
    struct arena_mark mark = arena_mark();
    struct list lines = list_processes();
    struct map family = {0};
    long own = getpid();
    size_t alive = 0;
    map_add(&family, KEY_OF(own));
    for (size_t before = 0; before < family.count;) {
        before = family.count;
        for (size_t i = 0; i < lines.count; i++) {
            char *rest;
            long id = strtol(lines.items[i], &rest, 10);
            long parent = strtol(rest, &rest, 10);
            if (id > 0 && id != spared && map_get(&family, KEY_OF(parent)) &&
                map_add(&family, KEY_OF(id)))
                alive += kill((pid_t)id, number) == 0 && !strchr(rest, 'Z');
        }
    }
    map_free(&family);
    arena_release(mark);
    return alive;
}

/* All are stopped first, so that none sees another die and moves on from where it hung. */
static void kill_descendants(long spared)
{
    signal_descendants(SIGSTOP, spared);
    for (int waited = 0; signal_descendants(SIGKILL, spared) && waited < PATIENCE_MILLISECONDS;
         waited += 10)
        nanosleep(&(struct timespec){0, 10000000}, NULL);
}

static _Noreturn void become_command(const struct supervision *supervision,
                                     const struct sigaction *actions, const sigset_t *mask)
{
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
#endif
    for (size_t i = 0; i < COUNT_OF(handled); i++)
        sigaction(handled[i], &actions[i], NULL);
    supervision->in_child();
    sigprocmask(SIG_SETMASK, mask, NULL);
    process_replace(supervision->command);
    _exit(status_of_failed_start(supervision->command.items[0]));
}

/* Orphans come to this process, so it waits for any child. False once the time is up. */
static bool await_command(int *status, sigset_t mask)
{
    for (size_t i = 0; i < COUNT_OF(handled); i++)
        sigdelset(&mask, handled[i]);
    for (pid_t ended; (ended = waitpid(-1, status, WNOHANG)) != command;) {
        if (ended <= 0 && is_late)
            return false;
        if (ended <= 0)
            sigsuspend(&mask);
    }
    return true;
}

int supervise(const struct supervision *supervision)
{
    struct sigaction actions[COUNT_OF(handled)];
    struct sigaction ours = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO};
    sigset_t mask;
    sigemptyset(&ours.sa_mask);
    for (size_t i = 0; i < COUNT_OF(handled); i++)
        sigaddset(&ours.sa_mask, handled[i]);
    sigprocmask(SIG_BLOCK, &ours.sa_mask, &mask);
    for (size_t i = 0; i < COUNT_OF(handled); i++)
        sigaction(handled[i], &ours, &actions[i]);
#ifdef __linux__
    prctl(PR_SET_CHILD_SUBREAPER, supervision->seconds > 0, 0, 0, 0);
#endif
    command = fork();
    if (command < 0)
        return status_of_failed_start(supervision->command.items[0]);
    if (command == 0)
        become_command(supervision, actions, &mask);

    int64_t microseconds = (int64_t)(supervision->seconds * 1e6);
    setitimer(ITIMER_REAL,
              &(struct itimerval){.it_value = {microseconds / 1000000, microseconds % 1000000}},
              NULL);
    int status = 0;
    bool in_time = await_command(&status, mask);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    if (!in_time) {
        supervision->before_kill();
        kill_descendants((long)supervision->spared);
        waitpid(command, NULL, 0);
    }
    for (size_t i = 0; i < COUNT_OF(handled); i++) {
        signal(handled[i], SIG_IGN); /* drops one that is pending */
        sigaction(handled[i], &actions[i], NULL);
    }
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    if (!in_time)
        return STATUS_TIMED_OUT;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

bool supervision_is_needed(void)
{
    return getpid() == 1;
}
