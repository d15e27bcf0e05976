/* Finds the sources that have been edited since some build, without reading any counts. */
#ifndef TOOL_COLLECT_OUTDATED_H
#define TOOL_COLLECT_OUTDATED_H

#include "tool/store/inventory.h"

/* Their paths, as a coverage has them. */
struct list outdated_sources(const struct inventory *data);

#endif
