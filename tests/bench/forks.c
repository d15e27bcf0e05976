/* Forks as many children as its argument says, one at a time. Each does next to nothing. */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 0; left > 0; left--) {
        if (fork() == 0)
            _exit(0);
        wait(NULL);
    }
    return 0;
}
