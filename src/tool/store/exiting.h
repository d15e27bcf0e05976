/* kill returns, and pipes close, before the kernel has freed a process's memory and with it the
 * locks that mark its files as live. The more memory, the longer that takes. */
#ifndef TOOL_STORE_EXITING_H
#define TOOL_STORE_EXITING_H

#include "base/text.h"
#include "os/os.h"

/* Calls `await` for each of the files on which a lock is held. */
void exiting_await_files(struct list paths,
                         void (*await)(const struct pcc_file *file, struct bytes content));

/* Waits for a lock whose holder is certain to end; all calls together wait ten seconds at most.
 * Only Linux tells which processes those are, and only by the ids of this PID namespace. */
void exiting_await_writer(const struct pcc_file *file, unsigned lock, uint32_t process);

#endif
