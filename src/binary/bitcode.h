/* The coverage mapping in LLVM's bitcode, which a compile for link-time optimisation writes in
 * place of an object. Like the other readers, this trusts nothing. */
#ifndef BINARY_BITCODE_H
#define BINARY_BITCODE_H

#include "binary/object.h"

/* Gives the object the mapping's sections, as a little-endian ELF file would have them. */
bool bitcode_read(struct object *object);

#endif
