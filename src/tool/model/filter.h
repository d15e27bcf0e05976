/* Chooses the sources that a report covers. */
#ifndef TOOL_MODEL_FILTER_H
#define TOOL_MODEL_FILTER_H

#include "base/text.h"

/* A pattern names a file or a folder at any depth, unless it starts with "/", "./" or "../". */
struct filter {
    struct list includes, excludes;
};

/* `path` is absolute. Without an include, every source but a system header is wanted. */
bool filter_wants(const struct filter *filter, const char *path, bool is_system_header);

/* Relative, if the path is below the current folder. */
const char *short_path(const char *path);

#endif
