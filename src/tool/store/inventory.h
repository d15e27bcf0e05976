/* The data files under the paths that the user gave, and those that had to be left out. */
#ifndef TOOL_STORE_INVENTORY_H
#define TOOL_STORE_INVENTORY_H

#include "base/map.h"
#include "base/text.h"
#include "tool/model/path_map.h"

#define RECORD_NAME "profcc.deaths"
#define RUN_OUTPUT_NAME "profcc-profiles" /* where `run` puts profiles by default */

#define UNIT_WANTED ((void *)1)
#define UNIT_UNWANTED ((void *)2)

/* What the user has said about where things are. */
struct data_options {
    struct list paths; /* none means the current folder */
    struct list binaries;
    struct path_map path_map;
    bool takes_merged; /* a path may be the output of merge */
    bool takes_tracefiles;
    struct list names;       /* of the only runs that count; none means all data */
    bool stops_at_runs;      /* the search takes only the label from the folder of a named run */
    const struct map *units; /* by its name up to "gcda", whether a file is wanted; or NULL */
};

/* Each file is listed once, however many names it has. */
struct inventory {
    const struct data_options *options;
    struct list paths;
    struct list profiles, journals, gcda_files, gcno_files;
    struct list tracefiles; /* only those that are named */
    struct list run_labels;
    struct list kept_programs; /* of documentation tests */
    struct list records;       /* of deaths */
    struct list built_files;   /* what may be objects, archives, libraries and programs */
    bool has_gcc_data;
    struct list saved_folders;
    struct list other_gcno_files; /* that an earlier search has found */
    struct list gcno_index;       /* for gcov/gcno.c to fill in */
    struct listed_folders {
        struct listed_folder {
            const char *path;
            uint64_t modified; /* before it was listed; 0 if a change may get that same time */
        } *items;
        size_t count;
    } listed;
    struct skipped {
        struct skipped_file {
            const char *path, *reason;
            bool is_missing; /* a report would have had its counts */
        } *items;
        size_t count;
    } skipped;
    bool silent; /* about what it skips */
};

/* No paths means the current folder. Below a path, the search enters no link to a folder, no .git,
 * no cache of rustc's, and no saved folder. */
struct inventory inventory_take(const struct data_options *options, struct list paths);

/* Adds the .gcda files that are in the folders by now, perhaps for a second time. */
void inventory_recount(struct inventory *inventory);

/* Fails, with the cure, if there is no data at all. */
void inventory_require_data(const struct inventory *inventory);

/* Fails unless some data was good and, with `strict`, none was skipped. */
void inventory_require_usable(const struct inventory *inventory, bool any_good, bool strict);

/* Warns that a file is left out, and remembers that. */
void inventory_skip(struct inventory *inventory, const char *path, const char *reason);

/* The same, for a file that is no part of a report's data, such as one of an earlier build. */
void inventory_pass_over(struct inventory *inventory, const char *path, const char *reason);
size_t inventory_missing_count(const struct inventory *inventory);

/* A reason that ends in the words for an error code of os/os.h, unless that is 0. */
const char *reason_with_error(const char *problem, int error);
#endif
