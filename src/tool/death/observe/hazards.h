/* Code that would not work as it should in a traced process. */
#ifndef TOOL_DEATH_OBSERVE_HAZARDS_H
#define TOOL_DEATH_OBSERVE_HAZARDS_H

#include <stdbool.h>

struct hazard {
    const char *problem; /* NULL if there is none */
    bool is_new;         /* the user has yet to be told */
};

/* For a program or library that a process is about to load. */
struct hazard hazard_in_file(const char *path, int process);

/* For all that a process has loaded, and for tracers among its ancestors up to `command`. */
struct hazard hazard_in_process(int process, int command);

/* Whether the kernel withholds a program's privileges from the caller's tracees, and whether a
 * program has any. */
bool hazard_to_privileges_exists(void);
bool hazard_to_privileges(const char *program);

#endif
