/* Chooses the sources that a report covers. */
#ifndef TOOL_MODEL_FILTER_H
#define TOOL_MODEL_FILTER_H

#include "base/text.h"
#include "tool/model/short_path.h"

/* A pattern names a file or a folder at any depth, unless it starts with "/", "./" or "../". */
struct filter {
    struct list includes, excludes;
};

/* `path` is absolute. Without an include, every source is wanted but a system header and foreign
 * code. An include that covers all around foreign code does not bring that in. */
bool filter_wants(const struct filter *filter, const char *path, bool is_system_header);

bool filter_excludes(const struct filter *filter, const char *path);

#endif
