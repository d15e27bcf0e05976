/* Becomes as many processes at once as its argument says. All of them end abruptly. */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 1; left > 1 && fork() == 0; left--)
        continue;
    wait(NULL);
    _exit(0);
}
