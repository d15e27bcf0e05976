/* Finds the gcov for a major version of gcc. */
#ifndef TOOL_GCOV_PROGRAMS_H
#define TOOL_GCOV_PROGRAMS_H

#include <stdbool.h>

/* A missing one is fatal if it is needed, and otherwise NULL. */
const char *gcov_program(int major, bool is_needed);

#endif
