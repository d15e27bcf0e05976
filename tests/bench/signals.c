/* Handles as many signals as its argument says. With no argument, it overflows its stack. */
#include <signal.h>
#include <stdlib.h>

static volatile int bottom = -1;

static int descend(int depth)
{
    return depth == bottom ? 0 : descend(depth + 1) + bottom;
}

static void handle(int number)
{
    (void)number;
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return descend(0);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle}, NULL);
    for (long left = strtol(argv[1], NULL, 10); left > 0; left--)
        raise(SIGUSR1);
    return 0;
}
