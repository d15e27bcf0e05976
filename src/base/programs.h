/* The search for programs. */
#ifndef BASE_PROGRAMS_H
#define BASE_PROGRAMS_H

#include "base/text.h"

/* Every executable file that `name` could mean, in PATH order. Symbolic links are not resolved. */
struct list programs_find(const char *name);

#endif
