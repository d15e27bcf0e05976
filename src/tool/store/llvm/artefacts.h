/* The objects, archives, libraries and programs with a coverage mapping that a search has found. */
#ifndef TOOL_STORE_LLVM_ARTEFACTS_H
#define TOOL_STORE_LLVM_ARTEFACTS_H

#include "base/map.h"
#include "tool/read/covmap/mapping.h"

/* Each file is opened once to learn its units, and again only if it has one that is wanted. */
struct artefacts {
    struct list paths;
    struct artefact *items; /* one for each path, on the heap; NULL before the first visit */
};

struct artefact_visit {
    /* A file is wanted if it has one of these references, or a function whose name has a hash that
     * is not among `known_names`, or a reference that is not among `known_units`. Each may be NULL.
     */
    const struct map *units, *known_names, *known_units;

    /* The mapping's functions have been read. All that the call leaves in the arena is released. */
    void (*visit)(void *context, const char *path, const struct mapping *mapping);
    void *context;
    const char *damaged; /* the last file that has a wanted unit, but could not be read */
};

void artefacts_visit(struct artefacts *artefacts, struct artefact_visit *visit);

#endif
