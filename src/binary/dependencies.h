/* The shared libraries that a linked ELF or PE file asks the loader for. */
#ifndef BINARY_DEPENDENCIES_H
#define BINARY_DEPENDENCIES_H

#include "binary/object.h"

struct dependencies {
    struct list libraries;
    const char *inherited_path, *own_path; /* ELF's RPATH and RUNPATH, or NULL */
};

struct dependencies object_dependencies(const struct object *object);

/* Whether a linked file is one that is loaded into a program. */
bool object_is_library(const struct object *object);
bool object_is_for_same_machine(const struct object *one, const struct object *other);

#endif
