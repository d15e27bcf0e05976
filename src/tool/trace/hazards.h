/* Programs that would not work as they should while they are traced. */
#ifndef TOOL_TRACE_HAZARDS_H
#define TOOL_TRACE_HAZARDS_H

#include <stdbool.h>

struct hazard {
    const char *problem; /* NULL if there is none */
    bool is_privileged;  /* the kernel withholds its privileges from a traced process */
    bool is_new;         /* the user has yet to be told */
};

/* `process` has the variables that the program runs with; 0 is the caller. */
struct hazard hazard_of(const char *program, int process);

/* Makes a process that is stopped after an exec repeat it when it goes on. False if it cannot. */
bool hazard_repeat_exec(int process);

#endif
