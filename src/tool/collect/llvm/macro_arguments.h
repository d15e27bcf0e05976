/* clang counts a macro's argument where the macro's definition names its parameter. This gives the
 * lines on which the argument is written those counts. */
#ifndef TOOL_COLLECT_LLVM_MACRO_ARGUMENTS_H
#define TOOL_COLLECT_LLVM_MACRO_ARGUMENTS_H

#include "tool/read/covmap/function_map.h"

/* A region for each argument of the macros that are used over several lines in one of a counted
 * map's files, in the arena. `texts` has the text of each of the map's files. */
struct mapped_file macro_arguments_find(const struct function_map *map, size_t file,
                                        const struct source_lines *const *texts);

#endif
