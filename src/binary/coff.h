/* Layout of COFF objects, shared by their reader and by the repair for GNU ld. */
#ifndef BINARY_COFF_H
#define BINARY_COFF_H

#include "binary/object.h"

enum {
    COFF_SECTION_HEADER_SIZE = 40,
    COFF_SECTION_FLAGS = 36, /* offset in a section header */
    COFF_NAME_SIZE = 8,
    COFF_CLASS_EXTERNAL = 2,
    COFF_CLASS_WEAK = 105,
};

/* An entry ends with its storage class and the number of auxiliary entries after it. */
static inline size_t coff_symbol_size(const struct object *object)
{
    return object->wide ? 20 : 18;
}

#endif
