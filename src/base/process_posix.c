#include "base/process.h"

#include "base/file.h"
#include "base/path.h"
#include "base/programs.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

extern char **environ; /* NOLINT(readability-redundant-declaration): only glibc declares it */

const struct host host = {
    .folder_separators = "/",
    .absolute_patterns = "/*",
    .program_suffix = "",
    .process_table = "/proc",
    .search_separator = ':',
};

const char *process_variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

void process_set_variable(const char *name, const char *value)
{
    if (*value)
        setenv(name, value, 1);
    else
        unsetenv(name);
}

const char *process_folder(void)
{
    char folder[PATH_MAX];
    if (!getcwd(folder, sizeof folder))
        fail("cannot tell the current folder: %s", strerror(errno));
    return text_format("%s", folder);
}

const char *process_own_path(const char *invoked)
{
    /* Without /proc, as on macOS and most BSDs, repeat the search that found us. */
    char own[PATH_MAX];
    ssize_t length = readlink("/proc/self/exe", own, sizeof own);
    if (length > 0)
        return text_copy(own, (size_t)length);
    struct list found = programs_find(invoked);
    return found.count ? file_real_path(found.items[0]) : invoked;
}

const char *process_unique_name(void)
{
    /* The clock tells apart containers that share a folder and a process id. */
    static unsigned calls;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return text_format("%lxp%lxn%u", (unsigned long)getpid(), (unsigned long)now.tv_nsec, calls++);
}

static int wait_for(pid_t child)
{
    int status;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return -1;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static void read_all(int descriptor, struct buffer *output)
{
    char chunk[16384];
    for (ssize_t size; (size = read(descriptor, chunk, sizeof chunk)) != 0;) {
        if (size > 0)
            buffer_add(output, chunk, (size_t)size);
        else if (errno != EINTR)
            return;
    }
}

struct child process_start(struct list command, enum capture streams)
{
    int ends[2];
    if (pipe(ends) != 0)
        return (struct child){.error = errno};
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (streams & CAPTURE_OUTPUT)
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    if (streams & CAPTURE_ERRORS)
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    pid_t child;
    int cause = posix_spawnp(&child, command.items[0], &actions, NULL, (char *const *)command.items,
                             environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (cause == 0)
        return (struct child){.process = child, .output = ends[0]};
    close(ends[0]);
    return (struct child){.error = cause};
}

int process_finish(struct child child, struct buffer *output)
{
    errno = child.error;
    if (child.error)
        return -1;
    read_all((int)child.output, output);
    close((int)child.output);
    return wait_for((pid_t)child.process);
}

void process_replace(struct list command)
{
    execvp(command.items[0], (char *const *)command.items);
}

static volatile sig_atomic_t supervised;

static void forward(int number)
{
    kill(supervised, number);
}

static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};

/* The signals wait until there are handlers, since one would otherwise leave the child running.
 * Returns 0, or the cause of a failure. */
static int start_supervised(struct list command, struct sigaction *earlier)
{
    sigset_t held;
    sigset_t before;
    sigemptyset(&held);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        sigaddset(&held, endings[i]);
    sigprocmask(SIG_BLOCK, &held, &before);

    pid_t child = 0;
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &before);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    int cause = posix_spawnp(&child, command.items[0], NULL, &attributes,
                             (char *const *)command.items, environ);
    posix_spawnattr_destroy(&attributes);

    supervised = child;
    for (size_t i = 0; i < COUNT_OF(endings) && !cause; i++)
        sigaction(endings[i], &(struct sigaction){.sa_handler = forward}, &earlier[i]);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return cause;
}

bool process_replace_until_success(struct list command)
{
    struct sigaction earlier[COUNT_OF(endings)];
    signal(SIGCHLD, SIG_DFL);
    errno = start_supervised(command, earlier);
    if (errno)
        return false;
    int status;
    while (waitpid(supervised, &status, 0) < 0)
        if (errno != EINTR)
            fail("cannot wait for %s: %s", command.items[0], strerror(errno));
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        sigaction(endings[i], &earlier[i], NULL);
    if (WIFSIGNALED(status)) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        signal(WTERMSIG(status), SIG_DFL);
        raise(WTERMSIG(status));
    }
    if (status != 0)
        exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
    return true;
}

const char *process_private_file(struct bytes content)
{
    /* The file has no name, so exec needs no one to clean up after it. */
    FILE *stream = tmpfile();
    if (!stream || fwrite(content.data, 1, content.size, stream) != content.size ||
        fseek(stream, 0, SEEK_SET) != 0)
        fail("cannot write a temporary file: %s", strerror(errno));
    int descriptor = dup(fileno(stream));
    fclose(stream);
    return text_format("/dev/fd/%d", descriptor);
}
