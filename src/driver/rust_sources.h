/* Lists the sources of a program of Rust at its end, since rustc's line tables have no digests. */
#ifndef DRIVER_RUST_SOURCES_H
#define DRIVER_RUST_SOURCES_H

#include "driver/command/classify.h"

/* Tells the link of a crate where its root is, in case there is no file of dependencies. */
void rust_sources_announce(const char *root);

/* Adds a line to a crate's file of dependencies, by which cargo rebuilds it when PROFCC_CONTINUOUS
 * changes, and by which a link knows it for one that profcc has compiled. */
void rust_sources_mark(const char *dependency_file);

/* A report goes by the times of files where there is no list, so a failure is no error. */
void rust_sources_append(const struct job *link, const char *output);

#endif
