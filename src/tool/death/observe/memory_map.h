/* The files that a process has mapped, from /proc. */
#ifndef TOOL_DEATH_OBSERVE_MEMORY_MAP_H
#define TOOL_DEATH_OBSERVE_MEMORY_MAP_H

#include "tool/death/observe/observer.h"

/* The mappings of one file that holds code. */
struct mapped_module {
    const char *path;
    uint64_t start, end, inode;
};

/* On the heap. Starts zeroed. */
struct memory_map {
    char *text;
    struct mapped_module *modules;
    size_t module_count;
    struct shared_part *parts; /* of the files that it counts in */
    size_t part_count;
    uint64_t layout; /* a hash of the modules */
};

/* Replaces what the map held. It is left empty if the thread's memory may not be read.
 * It has parts only if they are wanted. */
void memory_map_read(struct memory_map *map, int thread, bool wants_parts);
void memory_map_free(struct memory_map *map);

#endif
