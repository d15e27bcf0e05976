/* Removes data files, but none that is live and none that only has the name of one. */
#ifndef TOOL_STORE_CLEANING_H
#define TOOL_STORE_CLEANING_H

#include "tool/store/inventory.h"

struct cleaning {
    struct inventory data;
    bool dry_run;
    struct list removed, live;
    bool failed;
};

/* Skips the file unless its content is of the kind that its name says. */
bool cleaning_may_remove(struct cleaning *cleaning, const char *path,
                         bool (*has_magic)(struct bytes));
void cleaning_remove(struct cleaning *cleaning, const char *path);

/* The file is live while one of the locks of its writers is held. Returns whether it was not. */
bool cleaning_remove_unless_live(struct cleaning *cleaning, const char *path, unsigned gate,
                                 unsigned first_writer, unsigned writers);

#endif
