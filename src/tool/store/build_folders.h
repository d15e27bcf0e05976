/* Finds the data that a command will add to outside the current folder. */
#ifndef TOOL_STORE_BUILD_FOLDERS_H
#define TOOL_STORE_BUILD_FOLDERS_H

#include "base/text.h"

/* The build folders that the command's words or the current folder lie in, and the .gcda files and
 * journals of the programs that it names. */
struct list build_folders_of(struct list command);

#endif
