/* Ends in the way that its first argument names. A line that says "never" does not run. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile int sink;
static volatile int *volatile nowhere;
static int ready[2];

static inline __attribute__((always_inline)) void wait_inlined(void)
{
    pause(); /* waits */
    sink++;  /* never */
}

static void *waiter(void *unused)
{
    int status = open("/proc/thread-self/stat", O_RDONLY);
    sink += (int)write(ready[1], &status, sizeof status);
    wait_inlined(); /* calls inlined */
    sink++;         /* never */
    return unused;
}

static void start_waiter(void)
{
    pthread_t thread;
    int status = -1;
    char text[256] = "";
    sink += pipe(ready);
    pthread_create(&thread, NULL, waiter, NULL);
    sink += (int)read(ready[0], &status, sizeof status);
    while (pread(status, text, sizeof text - 1, 0) > 0 && !strstr(text, ") S "))
        usleep(1000);
}

static void recurse(void)
{
    if (sink >= 0)
        recurse();
    sink++; /* never */
}

static void end(const char *way)
{
    if (strcmp(way, "kill") == 0)
        raise(SIGKILL); /* kill */
    if (strcmp(way, "segv") == 0)
        sink = *nowhere; /* segv */
    if (strcmp(way, "_exit") == 0)
        _exit(3); /* _exit */
    if (strcmp(way, "exit") == 0)
        exit(3); /* exit */
    if (strcmp(way, "exec") == 0)
        execlp("true", "true", (char *)NULL); /* exec */
    if (strcmp(way, "overflow") == 0)
        recurse();
    puts("ready");
    fflush(stdout);
    pause(); /* hang */
    sink++;  /* never */
}

static void fork_children(const char *way, int count)
{
    for (int i = 0; i < count; i++) {
        pid_t child = fork(); /* forks */
        if (child == 0) {
            end(way); /* in child */
            sink++;   /* never */
        }
        waitpid(child, NULL, 0); /* in parent */
    }
}

int main(int argc, char **argv)
{
    if (argc > 2 && strcmp(argv[2], "thread") == 0)
        start_waiter();
    if (argc > 3) {
        fork_children(argv[1], (int)strtol(argv[3], NULL, 10));
        return 0; /* after children */
    }
    end(argv[1]); /* calls end */
    sink++;       /* never */
    return 0;
}
