/* Lists the sources of a program or a library of Rust, since rustc's line tables have no digests.
 */
#ifndef DRIVER_RUST_SOURCES_H
#define DRIVER_RUST_SOURCES_H

#include "driver/command/classify.h"

/* Call it before rustc starts. It tells the crate's link when that was, and where the root is, in
 * case there is no file of dependencies. */
void rust_sources_announce(const char *root);

/* Writes the list of a crate that has just been compiled beside it. */
void rust_sources_list(const char *dependency_file);

/* Adds a line to a crate's file of dependencies, by which cargo rebuilds it when PROFCC_CONTINUOUS
 * changes. */
void rust_sources_mark(const char *dependency_file);

/* A report goes by the times of files where there is no list, so a failure is no error. */
void rust_sources_append(const struct job *link, const char *output);

#endif
