/* Spins in a loop that makes no calls, and is killed there after 50 ms of its own time. */
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

unsigned long spin(unsigned long limit);

__attribute__((noinline)) unsigned long spin(unsigned long limit)
{
    unsigned long value = 1;
    for (unsigned long i = 0; i < limit; i++)
        value += i ^ i >> 3; /* a compiler can vectorise this */
    return value;
}

static void die(int signal_number)
{
    (void)signal_number;
    kill(getpid(), SIGKILL);
}

int main(int argc, char **argv)
{
    (void)argv;
    signal(SIGVTALRM, die);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 50000}, NULL);
    return spin(-(unsigned long)argc) == 0;
}
