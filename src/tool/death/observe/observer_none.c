/* For systems other than Linux, and for builds without libdw. */
#include "tool/death/observe/observer.h"

#include "base/message.h"

intptr_t observer_start(const char *record)
{
    (void)record;
    warn("deaths are not observed, as that takes Linux and a profcc-data built with "
         "libdw; " UNOBSERVED);
    return 0;
}

void observer_before_kill(struct ids processes)
{
    (void)processes;
}

void observer_during_kill(void)
{
}

void observer_after_kill(void)
{
}
