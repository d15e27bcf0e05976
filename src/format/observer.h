/* What the runtime and the observer of `profcc-data run` say to each other. */
#ifndef FORMAT_OBSERVER_H
#define FORMAT_OBSERVER_H

/* The value is the name of an abstract socket, followed by a key. A process that wants to be traced
 * sends the key, which other users cannot read, and gets one byte if it is admitted. */
#define OBSERVER_VARIABLE "PROFCC_OBSERVER"
#define OBSERVER_NAME_PREFIX "profcc-1-" /* with the version of this protocol */
enum {
    OBSERVER_NAME_BYTES = 25,
    OBSERVER_KEY_BYTES = 32,
    OBSERVER_ADMITS = 1
};

/* A traced thread says what it is about to do by queueing this signal to itself, with one of these
 * values. Without a tracer the signal is ignored. */
#define NOTICE_SIGNAL SIGURG
enum observer_notice {
    NOTICE_EXEC = 0x70636378, /* after which its stack would be gone */
    NOTICE_DLOPEN,
    NOTICE_LOADED, /* dlopen has returned */
    NOTICE_TRACER  /* it expects another tracer */
};

#endif
