/* The data files under the paths that the user gave, and those that had to be left out. */
#ifndef TOOL_INVENTORY_H
#define TOOL_INVENTORY_H

#include "base/json.h"
#include "tool/arguments.h"

/* Each file is listed once, however many names it has. */
struct inventory {
    const struct arguments *arguments;
    struct list paths;
    struct list profiles, journals;
    struct list counts, notes; /* .gcda and .gcno */
    bool has_gcc_data;
    struct list snapshots;
    struct list notes_index; /* for notes.c to fill in */
    struct list skipped, reasons;
    bool silent; /* about what it skips */
};

/* No paths means the current folder. Below a path, the search enters no link to a folder, no .git,
 * and no folder that profcc-data made. */
struct inventory inventory_take(const struct arguments *arguments, struct list paths);

/* What a verb works on: the files under its paths, once their dying writers have let go. */
struct inventory inventory_take_data(const struct arguments *arguments);

/* Adds the .gcda files that are in the folders by now, perhaps for a second time. */
void inventory_recount(struct inventory *inventory);

/* Fails, with the cure, if there is no data at all. */
void inventory_require_data(const struct inventory *inventory);

/* Warns that a file is left out, and remembers that. */
void inventory_skip(struct inventory *inventory, const char *path, const char *reason);
/* A reason that ends in the words for an error code of os/os.h, unless that is 0. */
const char *reason_with_error(const char *problem, int error);
void inventory_add_skipped(const struct inventory *inventory, cJSON *document);

#endif
