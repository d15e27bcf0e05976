/* The sections of Mach-O files. Like the other readers, this trusts nothing. */
#ifndef BINARY_MACHO_H
#define BINARY_MACHO_H

#include "binary/object.h"

/* One processor's part of a universal file, or for index 0 all of any other file. Empty after the
 * last. */
struct bytes macho_slice(struct bytes file, size_t index);

/* Fills in the sections of a little-endian file, by their names without the segment's. */
bool macho_read(struct object *object);

#endif
