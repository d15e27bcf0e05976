/* Finds the gcov for a major version of gcc. A missing one is fatal. */
#ifndef TOOL_GCOV_PROGRAMS_H
#define TOOL_GCOV_PROGRAMS_H

const char *gcov_program(int major);

#endif
