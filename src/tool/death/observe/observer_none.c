/* For systems other than Linux, and for builds without libdw. */
#include "tool/death/observe/observer.h"

#include "base/message.h"
#include "tool/death/observe/code_sites.h"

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

const struct code_site *code_site_of_call(const char *path, uint64_t key)
{
    (void)path, (void)key;
    return NULL;
}

enum code_presence code_presence_in_file(const char *path, const char *name, uint32_t line,
                                         uint64_t start, uint64_t end)
{
    (void)path, (void)name, (void)line, (void)start, (void)end;
    return CODE_UNKNOWN;
}
