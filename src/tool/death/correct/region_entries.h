/* A function's regions, while their counts are being corrected for unfinished calls. */
#ifndef TOOL_DEATH_CORRECT_REGION_ENTRIES_H
#define TOOL_DEATH_CORRECT_REGION_ENTRIES_H

#include "tool/read/covmap/function_map.h"

/* A region with its real counts. The map's own serve for straight passes meanwhile. */
struct entry {
    struct region *region;
    uint64_t start, end; /* in the function's own file; a macro's regions are where it is used */
    bool is_in_macro;
    int64_t counts[2];
    int64_t errors[2];  /* of one unfinished call at the present place */
    bool is_cut;        /* it holds the call */
    int64_t rest_error; /* what its part after the call has beyond that */
    int64_t cut_so_far;
    int64_t counted; /* before any correction */
    int64_t doubt;   /* how much too high it may be afterwards */
    int64_t left;    /* how often calls have kept it from its end */
    bool was_cut;    /* by some call */
};

struct work {
    struct function_map *map;
    const struct source_lines *text;
    bool is_rust;
    bool returns_twice; /* some call has, so an arm may have run as often as its `if` and its other
                           arm too */
    struct entry *entries;
    size_t count;
    struct cut *cuts;
    size_t cut_count;
};

/* A body that is one macro has no region but the macro's expansion. */
static inline bool is_code(const struct entry *entry)
{
    return entry->region->kind <= REGION_EXPANSION && !entry->is_in_macro;
}

static inline bool holds(const struct entry *entry, uint64_t place)
{
    return !entry->is_in_macro && entry->start <= place && place < entry->end;
}

#endif
