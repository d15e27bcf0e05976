/* kill returns, and pipes close, before the kernel has freed a process's memory and with it the
 * locks that mark its files as live. The more memory, the longer that takes. */
#ifndef TOOL_DYING_H
#define TOOL_DYING_H

#include "base/text.h"

/* Waits, ten seconds in all at most, for those writers of the files that are certain to end. Only
 * Linux tells which they are, and only by the ids of this PID namespace. */
void dying_await_writers(struct list profiles, struct list journals);

#endif
