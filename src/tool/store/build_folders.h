/* Finds builds and their data outside the current folder. */
#ifndef TOOL_STORE_BUILD_FOLDERS_H
#define TOOL_STORE_BUILD_FOLDERS_H

#include "base/text.h"

/* The build folders that the command's words or the current folder lie in, and the .gcda files and
 * journals of the programs that it names. */
struct list build_folders_of(struct list command);

/* The build folders that those lie in. Some may be NULL. */
struct list build_folders_around(struct list binaries);

#endif
