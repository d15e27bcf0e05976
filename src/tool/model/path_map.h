/* Says where the files are now that the data has under other paths. */
#ifndef TOOL_MODEL_PATH_MAP_H
#define TOOL_MODEL_PATH_MAP_H

#include "base/text.h"

struct path_rule {
    const char *old, *new; /* folders, without a slash at the end */
    bool used;
};

/* The first rule that fits a path decides. Starts zeroed. */
struct path_map {
    struct path_rule *rules;
    size_t count;
};

/* `rule` is OLD=NEW. */
void path_map_add(struct path_map *map, const char *rule);

/* NULL if no rule fits. */
const char *path_map_apply(const struct path_map *map, const char *path);

/* Warns of each rule that has fitted no path. */
void path_map_report_unused(const struct path_map *map);

#endif
