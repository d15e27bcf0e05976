/* How the runtime tells the observer of `profcc-data run` that it is about to call exec, after
 * which its stack would be gone. */
#ifndef FORMAT_OBSERVER_H
#define FORMAT_OBSERVER_H

/* Set to 1 for a command that is observed. */
#define OBSERVED_VARIABLE "PROFCC_OBSERVED"

/* The thread queues this signal to itself, with this value. Without a tracer it is ignored. */
#define EXEC_NOTICE_SIGNAL SIGURG
enum {
    EXEC_NOTICE_VALUE = 0x70636378
};

#endif
