/* What ran, by source file: the same for every compiler. */
#ifndef TOOL_MODEL_COVERAGE_H
#define TOOL_MODEL_COVERAGE_H

#include "base/map.h"
#include "tool/model/build.h"
#include "tool/model/exclusions.h"
#include "tool/model/filter.h"
#include "tool/model/path_map.h"
#include "tool/model/runs.h"
#include "tool/model/source.h"

/* What the user has said of what is to be counted. */
struct selection {
    struct filter filter;
    struct path_map path_map;
    bool ignores_markers, excludes_throws;
    bool wants_terms;
    bool is_only_here; /* below the current folder */
    struct exclusions exclusions;
    bool wants_only_hits;      /* what did not run may be left out, as may all but lines */
    struct list only_paths;    /* sorted; if there are any, they stand in for the filter */
    const struct map *digests; /* for only the hits: of the texts that the builds should have */
    const char *root;          /* that paths are given from, or NULL */
};

struct coverage {
    struct selection selection;
    struct source **sources; /* sorted, as are their rows, once the coverage is finished */
    size_t count;
    struct map by_path, by_origin;
    size_t left_out;   /* sources that the filter did not let through */
    struct list raced; /* the modules whose counters threads or processes shared without atomics */
    struct list reset; /* and those whose counters the program reset */
    struct list unfollowed; /* and those in which exceptions or jumps may have gone unseen */
    bool has_unsound_arcs;  /* clang's --coverage may have counted calls that never returned */
    bool has_diff;
    struct list build_tools; /* sources with code that the diff changes, and only a build runs */
    struct list unreported;  /* sources with code that the diff changes, and no data has */
    struct list opaque;      /* sources and submodules that it changes without showing how */
    bool cut_by_snapshot;    /* the counts are those since a snapshot of a running program */
    size_t idle_lines, idle_files;  /* that never ran, and are not among the sources */
    struct list changed;            /* sources of which no build has the present text */
    struct list leftovers;          /* and those whose counts for an earlier text are left out */
    struct map include_folders;     /* of the compiles, as a set */
    struct list include_list;       /* the same, on the heap */
    bool is_optimised, is_filtered; /* some compile was, as in a source_list */
    bool has_lost_functions;        /* that may have run, and are in none of the sources */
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
    struct build *build;
    enum source_kind kind;
};

/* Its absolute path today. */
const char *coverage_locate(const struct coverage *coverage, const struct origin *origin);

/* A path as the outputs give it: from the root, if there is one. */
const char *coverage_path(const struct coverage *coverage, const char *path);

/* The source to add to, or NULL if it is not wanted. It lasts as long as the coverage. */
struct source *coverage_source(struct coverage *coverage, const struct origin *origin);

/* The source at a path from coverage_locate. Only the second adds one. */
struct source *coverage_at(const struct coverage *coverage, const char *path);
struct source *coverage_add(struct coverage *coverage, const char *path);

/* Notes a folder in which a compile looked for the project's headers. */
void coverage_add_include_folder(struct coverage *coverage, const struct origin *origin);

/* A process is counted in each of its modules and units, but only one of those has `main`. */
void coverage_add_runs(struct coverage *coverage, struct runs runs, bool is_program);
struct runs coverage_runs(const struct coverage *coverage);

size_t coverage_wrapped_counts(const struct coverage *coverage);

/* Frees the sources. */
void coverage_free(struct coverage *coverage);

/* `name` is a path to a source, or the end of one. NULL if it means none, and fatal if several. */
const struct source *coverage_find(const struct coverage *coverage, const char *name);

/* For a module whose runs were not watched for unwinds. One that has no means to unwind is not
 * listed. */
void coverage_add_unfollowed(struct coverage *coverage, const char *module);

/* Equal ends add up. */
void coverage_add_end(struct coverage *coverage, struct run_end end);

#endif
