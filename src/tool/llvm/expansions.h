/* The mapping stores no term for an expansion, which is the place where a macro is used. */
#ifndef TOOL_LLVM_EXPANSIONS_H
#define TOOL_LLVM_EXPANSIONS_H

#include "tool/llvm/function_map.h"

/* Also mends the terms that clang is known to get wrong in macros. The files must form a tree. */
void expansions_give_terms(struct function_map *map);

#endif
