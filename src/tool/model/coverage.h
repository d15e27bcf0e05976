/* What ran, by source file: the same for every compiler. */
#ifndef TOOL_MODEL_COVERAGE_H
#define TOOL_MODEL_COVERAGE_H

#include "base/map.h"
#include "tool/model/filter.h"
#include "tool/model/path_map.h"
#include "tool/model/runs.h"

/* Compilers derive some counts by subtraction. One this large is negative, and has wrapped. */
#define WRAPPED_COUNT (UINT64_C(1) << 62)

enum item_kind {
    ITEM_LINE,
    ITEM_FUNCTION,
    ITEM_BRANCH,
    ITEM_CONDITION, /* of MC/DC; its count is 1 if it has been shown to decide the outcome */
    ITEM_KINDS,     /* how many a report shows */
    ITEM_VECTOR = ITEM_KINDS, /* one way in which a decision has been evaluated: see decisions.h */
    ITEM_SPAN, /* a stretch of code, which ends on `end_line` before the column in `key` */
    ALL_ITEM_KINDS
};

enum item_trait {
    TRAIT_THROWS = 1,   /* a branch that the compiler added for exceptions */
    TRAIT_UNUSED = 2,   /* a function that was never compiled, of which only the extent is known */
    TRAIT_IN_MACRO = 4, /* a function whose place is that of a macro, which may define others */
    TRAIT_MAY_BE_IN_MACRO = 8, /* the same, if the source has a #define there */
    TRAIT_IMPORTED = 16        /* a branch from a tracefile, which has only its order on the line */
};

/* Items that differ only in their counts add up. */
struct item {
    uint32_t line, column;
    uint32_t end_line; /* of a function */
    uint16_t index;    /* among the branches or conditions that have one key */
    uint16_t traits;
    uint64_t key;     /* tells apart those of one place. It is never equal between compilers. */
    const char *name; /* of a function or a vector; else NULL */
    uint64_t count;
};

/* On the heap, as are the names. */
struct items {
    struct item *items;
    size_t count, capacity;
};

struct source {
    const char *path; /* absolute, and where it is now */
    struct items kinds[ALL_ITEM_KINDS];
    uint64_t modified;
    uint32_t line_count; /* 0 if the text could not be read */
    const unsigned char
        *in_diff; /* a flag for each line up to `last_in_diff`; NULL without a diff */
    uint32_t last_in_diff;
    bool missing, changed; /* since some of its counts' code was built */
    bool in_flight;        /* a function has run on although its entry was not counted */
    bool is_only_system;   /* every unit so far took it for a system header; it is dropped if that
                              stays so */
    size_t corrections;    /* counts that had wrapped */
};

/* What the user has said of what is to be counted. */
struct selection {
    struct filter filter;
    struct path_map path_map;
    bool ignores_markers, excludes_throws;
    bool wants_spans;
    bool wants_only_hits; /* what did not run may be left out, as may all but lines */
    const char *root;     /* that paths are given from, or NULL */
};

struct coverage {
    struct selection selection;
    struct source **sources; /* sorted, as are their items, once the coverage is finished */
    size_t count;
    struct map by_path, by_origin;
    size_t left_out;   /* sources that the filter did not let through */
    struct list raced; /* the modules whose counters threads or processes shared without atomics */
    struct list reset; /* and those whose counters the program reset */
    bool has_unsound_arcs; /* clang's --coverage may have counted calls that never returned */
    bool has_diff;
    struct list unreported;        /* sources with code that the diff changes, and no data has */
    bool cut_by_snapshot;          /* the counts are those since a snapshot of a running program */
    size_t idle_lines, idle_files; /* that never ran, and are not among the sources */
    struct runs of_programs, of_any_part;
    struct run_end *ends; /* on the heap */
    size_t end_count;
    struct map ends_by_text;
};

enum source_kind {
    OWN_SOURCE,
    SYSTEM_HEADER,
    SYSTEM_HEADER_OF_UNIT /* as by -isystem; another unit may have it as its own */
};

/* A source as a compiler named it. */
struct origin {
    const char *folder, *name; /* the compiler's current folder, or "" */
    const char *built;         /* a file that the build made of it */
    uint64_t built_at;
    enum source_kind kind;
};

/* Its absolute path today. */
const char *coverage_locate(const struct coverage *coverage, const struct origin *origin);

/* A path as the outputs give it: from the root, if there is one. */
const char *coverage_path(const struct coverage *coverage, const char *path);

/* The source to add to, or NULL if it is not wanted. It lasts as long as the coverage. */
struct source *coverage_source(struct coverage *coverage, const struct origin *origin);

/* The source at a path that another coverage has. Only with `make` is one added. */
struct source *coverage_twin(struct coverage *coverage, const struct source *other, bool make);

/* Takes a wrapped count as 0, and copies the name. */
void source_add(struct source *source, enum item_kind kind, struct item item);

void source_empty(struct source *source);

/* Puts the items in order, and adds up those that are the same. */
void items_settle(struct items *items);

/* For settled items: the index of the first one that is on the line or after it. */
size_t items_position(struct items items, uint32_t line);

/* Removes the items whose line has been set to 0. */
void items_sweep(struct items *items);
/* For settled items: those on the line. */
struct items items_on_line(struct items items, uint32_t line);

size_t items_covered(struct items items);

/* A process is counted in each of its modules and units, but only one of those has `main`. */
void coverage_add_runs(struct coverage *coverage, struct runs runs, bool is_program);
struct runs coverage_runs(const struct coverage *coverage);

/* Frees the sources. */
void coverage_free(struct coverage *coverage);

/* `name` is a path to a source, or the end of one. NULL if it means none, and fatal if several. */
const struct source *coverage_find(const struct coverage *coverage, const char *name);

/* Equal ends add up. */
void coverage_add_end(struct coverage *coverage, struct run_end end);

#endif
