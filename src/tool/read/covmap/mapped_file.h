/* The regions that one function has in one file, or in one use of a macro. */
#ifndef TOOL_READ_COVMAP_MAPPED_FILE_H
#define TOOL_READ_COVMAP_MAPPED_FILE_H

#include "tool/source/source_lines.h"

enum {
    MAPPING_LAST_LINE = 1 << 24,
    TERM_ZERO = 0, /* any other term is a counter, or the sum or difference of two terms */
    CONDITION_END = -1
};

/* The first three, and gaps, are in the order in which they win over another of the same extent. */
enum region_kind {
    REGION_CODE,
    REGION_EXPANSION,
    REGION_SKIPPED,
    REGION_GAP,  /* between statements */
    REGION_REST, /* not clang's: a part with a count of its own, as after a call that was left */
    REGION_BRANCH,
    REGION_DECISION,
    REGION_CONDITION /* a branch that is a part of a decision */
};

struct region {
    enum region_kind kind;
    bool is_argument;  /* of a macro */
    bool is_in_doubt;  /* its count does not prove that all of it ran */
    uint32_t terms[2]; /* its own, and for a branch that of the false side */
    uint64_t start, end;
    int64_t counts[2];
    uint32_t expanded;                /* the file of an expansion */
    uint32_t bitmap, condition_count; /* of a decision */
    int condition, next[2]; /* of a condition: its number, and those after false and true */
};

struct mapped_file {
    const char *name;
    struct region *regions; /* in the order of their starts */
    size_t count;
    const struct region *user; /* the expansion that refers to it, or NULL */
    uint32_t parent;           /* the file that that is in */
};

static inline bool region_is_branch(const struct region *region)
{
    return region->kind == REGION_BRANCH || region->kind == REGION_CONDITION;
}

#endif
