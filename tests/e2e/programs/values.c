/* An indirect call and a variable-size copy. "values N" makes N hot calls, 10 of a cold function
 * and 5 outside the module, then kills itself. With a second argument, 40 others come first. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int hot(int value);
int cold(int value);
int dispatch(int (*function)(int), int value);
void copy(size_t size);

static volatile int sink;
char from[1024], to[1024];

int hot(int value)
{
    return sink = value + 1;
}

int cold(int value)
{
    return sink = value + 2;
}

#define TEN(make, tens)                                                                            \
    make(tens##0) make(tens##1) make(tens##2) make(tens##3) make(tens##4) make(tens##5)            \
        make(tens##6) make(tens##7) make(tens##8) make(tens##9)
#define FORTY(make) TEN(make, 1) TEN(make, 2) TEN(make, 3) TEN(make, 4)
#define DEFINE(number)                                                                             \
    static int other##number(int value)                                                            \
    {                                                                                              \
        return sink = value + (number);                                                            \
    }
#define NAME(number) other##number,

FORTY(DEFINE)
static int (*const others[])(int) = {FORTY(NAME)};

__attribute__((noinline)) int dispatch(int (*function)(int), int value)
{
    return function(value) + 1;
}

__attribute__((noinline)) void copy(size_t size)
{
    memcpy(to, from, size);
}

int main(int argc, char **argv)
{
    int (*volatile chosen[])(int) = {hot, cold, abs};
    long calls = strtol(argv[1], NULL, 10);
    for (int i = 0; i < 40 && argc > 2; i++)
        dispatch(others[i], i);
    for (long i = 0; i < calls + 15; i++)
        dispatch(chosen[(i >= calls) + (i >= calls + 10)], 1);
    sink = 1;
    for (long i = 0; i < calls; i++)
        copy(8 * (size_t)sink);
    copy(100 * (size_t)sink);
    copy(1000 * (size_t)sink);
    if (!getenv("EXIT_CLEANLY"))
        kill(getpid(), SIGKILL);
    return 0;
}
