/* The MD5 of each source, which clang puts into line tables from DWARF 5 on, and the driver into
 * a source list. It trusts
 * nothing, and results live in the arena. */
#ifndef TOOL_READ_COVMAP_DIGESTS_H
#define TOOL_READ_COVMAP_DIGESTS_H

#include "binary/object.h"
#include "binary/source_list.h"

/* A source's name is whole, or starts at the folder that it was compiled in. */
struct source_list digests_read(const struct object *object);

#endif
