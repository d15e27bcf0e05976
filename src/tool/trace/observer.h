/* The observer: a process apart that traces a command and its descendants, and is told by the
 * kernel of each thread's end while its stack is still there. */
#ifndef TOOL_TRACE_OBSERVER_H
#define TOOL_TRACE_OBSERVER_H

#include "tool/data/death.h"

/* What the observer needs to know of the formats. */
struct witness {
    bool (*is_counted_in)(const char *path);
    /* Gives, in the arena, what is to be stored of a death; empty if that is nothing. */
    struct bytes (*describe)(const struct death *death);
    void (*store)(struct bytes description);
};

struct observer {
    intptr_t process; /* 0 if there is none */
    int channel;
};

/* Where the command cannot be observed, these two say so in one line, and what is lost. */
struct observer observer_start(const struct witness *witness, const char *program);

/* Has the observer follow the calling process, which is about to become the command. */
void observer_attach(struct observer observer);

/* From now on, the observer prints the stack of each thread that ends. */
void observer_print_stacks(struct observer observer);

#define UNOBSERVED "counts survive, but are not corrected at the point of death"

#endif
