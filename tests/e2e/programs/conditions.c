/* Shows the effect of both conditions of one decision, then kills itself. */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

int both(int left, int right);
int never(int value);

__attribute__((noinline)) int both(int left, int right)
{
    if (left && right)
        return 1;
    return 0;
}

int never(int value)
{
    return value + 1;
}

int main(void)
{
    volatile int no = 0;
    int sum = both(no, !no) + both(!no, no) + both(!no, !no);
    if (!getenv("EXIT_CLEANLY"))
        kill(getpid(), SIGKILL);
    return sum - 1;
}
