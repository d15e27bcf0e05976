/* The files that lie beside what rustc has made of a crate. */
#ifndef BINARY_CRATE_FILES_H
#define BINARY_CRATE_FILES_H

#include "binary/source_list.h"

#define CRATE_SOURCES_EXTENSION ".sources"

/* The one with that extension, given any of them. */
const char *crate_file(const char *path, const char *extension);

/* The list that the driver has left beside an rlib. It is empty for any other file. */
struct source_list crate_sources(const char *path);

#endif
