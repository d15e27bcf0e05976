/* Does what its arguments say, in order. Tests count the calls of counted(). */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef WITH_API
#include "api_steps.h"
#endif

void counted(void);
void in_library(long calls) __attribute__((weak));

static volatile long sink;
static char *self;
static void *plugin;
static int errno_at_start;
static _Atomic int plugin_reached;

__attribute__((noinline)) void counted(void)
{
    sink = 1;
}

static long number(const char *text)
{
    return strtol(text, NULL, 10);
}

static void check(int succeeded, const char *what)
{
    if (!succeeded) {
        perror(what);
        _exit(99);
    }
}

static void *count(void *text)
{
    for (long calls = number(text); calls > 0; calls--)
        counted();
    return NULL;
}

static void count_in_threads(char *calls)
{
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        check(pthread_create(&threads[i], NULL, count, calls) == 0, "thread");
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}

static void *call_plugin_for_ever(void *function)
{
    ((void (*)(long))function)(1);
    plugin_reached = 1;
    ((void (*)(long))function)(-1);
    return NULL;
}

static void print_names(const char *path)
{
    DIR *folder = opendir(path);
    check(folder != NULL, path);
    int entries = 0;
    while (readdir(folder))
        entries++;
    closedir(folder);
    printf("%s %d\n", path, entries);
}

static void print_lines(const char *path, const char *const *wanted)
{
    char line[4096];
    FILE *file = fopen(path, "r");
    check(file != NULL, path);
    while (fgets(line, sizeof line, file))
        for (const char *const *text = wanted; *text; text++)
            if (strstr(line, *text))
                fputs(line, stdout);
    fclose(file);
}

static void print_state(void)
{
    printf("errno %d\n", errno_at_start);
    print_names("/proc/self/fd");
    print_lines("/proc/self/status",
                (const char *[]){"Threads", "SigBlk", "SigIgn", "SigCgt", "SigPnd", "Umask", NULL});
    print_lines("/proc/self/limits", (const char *[]){"open files", NULL});
    for (char **entry = environ; *entry; entry++)
        puts(*entry);
}

static void use_up_descriptors(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = 16;
    setrlimit(RLIMIT_NOFILE, &limit);
    while (open("/dev/null", O_RDONLY) >= 0)
        ;
}

static void die(const char *how)
{
    if (!strcmp(how, "kill"))
        kill(getpid(), SIGKILL);
    if (!strcmp(how, "segv"))
        *(volatile int *)(sink & 1) = 1;
    if (!strcmp(how, "abort"))
        abort();
    if (!strcmp(how, "_exit"))
        _exit(0);
    if (!strcmp(how, "exit") || !strcmp(how, "end"))
        exit(0);
}

/* Every exec form runs this program again with three more steps' words. */
static void replace_self(const char *form, char **rest)
{
    char *arguments[] = {self, rest[0], rest[1], rest[2], NULL};
    if (!strcmp(form, "execv"))
        execv(self, arguments);
    if (!strcmp(form, "execvp"))
        execvp(self, arguments);
    if (!strcmp(form, "execve"))
        execve(self, arguments, environ);
    if (!strcmp(form, "execl"))
        execl(self, self, rest[0], rest[1], rest[2], (char *)NULL);
    if (!strcmp(form, "execlp"))
        execlp(self, self, rest[0], rest[1], rest[2], (char *)NULL);
    if (!strcmp(form, "execle"))
        execle(self, self, rest[0], rest[1], rest[2], (char *)NULL, environ);
    check(0, form);
}

static void start_self(const char *how, char **rest)
{
    char *arguments[] = {self, rest[0], rest[1], rest[2], NULL};
    pid_t child;
    if (!strcmp(how, "spawn")) {
        check(posix_spawn(&child, self, NULL, NULL, arguments, environ) == 0, how);
    } else if (vfork() == 0) { /* NOLINT: vfork is what is being tested */
        execv(self, arguments);
        _exit(99);
    }
}

static int step_without_value(const char *step)
{
    char byte;
    int status;
    die(step);
    if (!strcmp(step, "wait")) {
        while (wait(&status) > 0)
            check(!WIFEXITED(status) || WEXITSTATUS(status) == 0, "child");
    } else if (!strcmp(step, "daemon")) {
        if (fork() != 0)
            _exit(0);
        setsid();
    } else if (!strcmp(step, "ready")) {
        check(write(STDOUT_FILENO, "ready\n", 6) == 6, step);
    } else if (!strcmp(step, "hold")) {
        check(read(STDIN_FILENO, &byte, 1) >= 0, step);
    } else if (!strcmp(step, "close-all")) {
        for (int descriptor = 3; descriptor < 1024; descriptor++)
            close(descriptor);
    } else if (!strcmp(step, "use-up-descriptors")) {
        use_up_descriptors();
    } else if (!strcmp(step, "state")) {
        print_state();
    } else if (!strcmp(step, "maps")) {
        print_lines("/proc/self/maps", (const char *[]){"\n", NULL});
#ifdef WITH_PLUGINS
    } else if (!strcmp(step, "unload")) {
        check(dlclose(plugin) == 0, step);
    } else if (!strcmp(step, "plugin-thread")) {
        pthread_t thread;
        pthread_create(&thread, NULL, call_plugin_for_ever, dlsym(plugin, "in_library"));
        do
            usleep(20000);
        while (!plugin_reached);
#endif
    } else {
        return 0;
    }
    return 1;
}

static int step_with_value(const char *step, char *value)
{
    if (!strcmp(step, "count"))
        count(value);
    else if (!strcmp(step, "threads"))
        count_in_threads(value);
    else if (!strcmp(step, "library"))
        in_library(number(value));
    else if (!strcmp(step, "chdir"))
        check(chdir(value) == 0, step);
    else if (!strcmp(step, "umask"))
        umask((mode_t)strtol(value, NULL, 8));
#ifdef WITH_PLUGINS
    else if (!strcmp(step, "load"))
        check((plugin = dlopen(value, RTLD_NOW)) != NULL, value);
    else if (!strcmp(step, "plugin"))
        ((void (*)(long))dlsym(plugin, "in_library"))(number(value));
#endif
#ifdef WITH_PRIVILEGES
    else if (!strcmp(step, "setuid"))
        check(setuid((uid_t)number(value)) == 0, step);
    else if (!strcmp(step, "chroot"))
        check(chroot(value) == 0 && chdir("/") == 0, step);
#endif
    else
        return 0;
    return 1;
}

/* "fork N STEP... end": N children take the steps, and the parent goes on after them. */
static char **fork_children(char **step)
{
    for (long children = number(step[1]); children > 0; children--) {
        pid_t child = fork();
        check(child >= 0, "fork");
        if (child == 0)
            return step + 2;
    }
    for (int depth = 1; depth > 0;) {
        step++;
        depth += !strcmp(*step, "fork") - !strcmp(*step, "end");
    }
    return step + 1;
}

int main(int argc, char **argv)
{
    errno_at_start = errno;
    (void)argc;
    (void)call_plugin_for_ever;
    (void)plugin;
    self = argv[0];
    setvbuf(stdout, NULL, _IONBF, 0);
    for (char **step = argv + 1; *step;) {
        int used = 0;
#ifdef WITH_API
        used = api_step(step);
#endif
        if (used) {
            step += used;
        } else if (!strcmp(*step, "fork")) {
            step = fork_children(step);
        } else if (!strncmp(*step, "exec", 4)) {
            replace_self(*step, step + 1);
        } else if (!strcmp(*step, "spawn") || !strcmp(*step, "vfork")) {
            start_self(*step, step + 1);
            step += 4;
        } else if (step_without_value(*step)) {
            step++;
        } else {
            check(step_with_value(step[0], step[1]), *step);
            step += 2;
        }
    }
    return 0;
}
