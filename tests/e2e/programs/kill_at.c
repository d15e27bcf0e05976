/* kill_at N PROGRAM ARGS...: kills the program as it enters its Nth system call.
 * Exits with 0 if it did, and with 3 if the program ended first. */
#include <signal.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    pid_t child = fork();
    if (child == 0) {
        ptrace(PTRACE_TRACEME, 0, NULL, NULL);
        execv(argv[2], argv + 2);
        _exit(2);
    }
    int status;
    waitpid(child, &status, 0);
    if (!WIFSTOPPED(status))
        return 2;
    /* A call stops twice: on the way in, and on the way out. */
    for (long stops = 2 * strtol(argv[1], NULL, 10) - 1; stops > 0; stops--) {
        ptrace(PTRACE_SYSCALL, child, NULL, NULL);
        waitpid(child, &status, 0);
        if (!WIFSTOPPED(status))
            return 3;
    }
    kill(child, SIGKILL);
    waitpid(child, &status, 0);
    return 0;
}
