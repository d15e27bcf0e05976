/* Code that a build compiles, and that is not the code whose coverage is wanted: probes, fetched
 * dependencies, and the tests, examples and benchmarks of a crate. */
#ifndef TOOL_MODEL_FOREIGN_H
#define TOOL_MODEL_FOREIGN_H

#include <stdbool.h>

/* Of the source or the program with which a build system has tried its compiler. */
bool foreign_is_probe(const char *path);

/* For an absolute path: the file or the folder that makes it foreign, or NULL. */
const char *foreign_top(const char *path);

/* Whether profcc gives it no counters: a build script, or a source of procedural macros. */
bool foreign_is_build_tool(const char *path);

#endif
