/* For systems other than Linux, and for builds without libdw. */
#include "tool/trace/observer.h"

#include "base/message.h"

struct observer observer_start(const struct witness *witness, const char *program)
{
    (void)witness;
    (void)program;
    warn("deaths are not observed, as that takes Linux and a profcc-data built with "
         "libdw; " UNOBSERVED);
    return (struct observer){0};
}

void observer_attach(struct observer observer)
{
    (void)observer;
}

void observer_print_stacks(struct observer observer)
{
    (void)observer;
}
